/**
 * Builds the operators that follow one of Unskew's joins, vectorized as far as that gives the same
 * rows.
 */
package io.unskew.rewrite.vector;
