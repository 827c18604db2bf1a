/**
 * Watches a shuffle whose keys no sample has seen, or that feeds a write. If a partition turns out
 * heavy, several tasks read it, each from some of the source tasks. A join's other side is then
 * read whole by each of them.
 *
 * <pre>
 *   source tasks   1 2 3 4 5 6              1 2   3 4   5 6       with the dimension's
 *                   \ \ | / / /      =&gt;      \ /   \ /   \ /       partition read three times
 *   reducers          heavy                 part  part  part
 * </pre>
 */
package io.unskew.remedy.split;
