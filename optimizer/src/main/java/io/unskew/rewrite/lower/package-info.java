/** The only code that edits Hive's plan. {@link io.unskew.rewrite.lower.Lowering} is the way in. */
package io.unskew.rewrite.lower;
