/**
 * Takes each shuffle from its plan to a verdict.
 *
 * <pre>
 *   screen - evidence - rules - passes - verifier - cheapest - mode - lowering - verdict
 * </pre>
 */
package io.unskew.driver;
