/**
 * The checks that every plan must pass. They judge a plan by its parts and by the traits of its
 * stages, and know no rule.
 *
 * <p>A salt that takes turns has the trait {@code READS_POSITION}. If its rows come from another
 * shuffle, their order differs in a rerun, and {@link io.unskew.rewrite.verify.RepeatableRouting}
 * refuses the plan, whichever rule has made it.
 */
package io.unskew.rewrite.verify;
