/**
 * The passes that serve the plans of several rules. The watch is one too, and lives with its rule
 * in {@code remedy.split}.
 */
package io.unskew.pass;
