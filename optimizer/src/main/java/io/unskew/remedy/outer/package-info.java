/**
 * Salts a key that is hot on the side which an outer join fills with NULLs, or in a full outer
 * join. The copied rows are then ones that the join keeps even without a match, so the reducers
 * must agree on which had none.
 *
 * <pre>
 *   customers - sink -\                   customers - Dimension Replication - sink -\
 *                    left join   =&gt;                                                left join - Unmatched Copies
 *   sales ----- sink -/                   sales ----- Salted Reduce Sink ---- sink -/
 * </pre>
 *
 * <p>If one customer's row is copied to three reducers and only two find a match, the third holds
 * its copy back. Only if all three report it does the last reducer emit it, once, with NULLs.
 */
package io.unskew.remedy.outer;
