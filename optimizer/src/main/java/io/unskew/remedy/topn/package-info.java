/**
 * For "the latest row of each key" and its like. A row that is not among its partition's first in
 * one task cannot be so among all, and so need not be shuffled.
 *
 * <pre>
 *   scan - sink - window - n &lt;= 3    =&gt;    scan - Window Limit - sink - window - n &lt;= 3
 * </pre>
 *
 * <p>With 9 million clicks of one member in 100 tasks, at most 300 of them reach the reducer.
 */
package io.unskew.remedy.topn;
