/**
 * Divides a hot group of a DISTINCT, or of a GROUP BY that aggregates nothing before its shuffle,
 * among the reducers. They emit partial results, which a new vertex merges.
 *
 * <pre>
 *   scan - sink - group by - tail   =&gt;   scan - Distinct Spreader - sink - partial group by - sink - group by - tail
 * </pre>
 *
 * <p>For {@code count(DISTINCT id)} of one country on three reducers, each reducer counts a third
 * of the ids, and the new vertex adds the three counts.
 */
package io.unskew.remedy.twophase;
