/**
 * What all remedies share: the {@link io.unskew.remedy.Rule} and {@link io.unskew.remedy.Pass}
 * interfaces, their context, and the sizes that keep a written table tidy. Each remedy has a
 * package below this one, with its task code in {@code task}.
 */
package io.unskew.remedy;
