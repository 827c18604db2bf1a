/**
 * A {@link io.unskew.rewrite.ShufflePlan} and its parts: what rules return, the verifier checks and
 * the lowering carries out.
 */
package io.unskew.rewrite;
