/**
 * Cuts a hot window partition into ranges of its order, one for each of several reducers. Every
 * task also sends each range the totals of its rows in the others, and copies of the few rows next
 * to the range. Hive's own window runs on each range, and the totals are then carried over into its
 * results.
 *
 * <pre>
 *   scan - sink - window - tail    =&gt;    scan - Window Ranges - sink - window - Carry Over - tail
 *
 *   x        3 1 4 | 1 5 9      the second range gets the total 3 + 1, and a copy of the 4
 *   sum(x)   3 4 8 | 9 14 23
 *   lag(x)   - 3 1 | 4 1 5
 * </pre>
 */
package io.unskew.remedy.ranges;
