/**
 * Divides a hot key's rows among reducers, and copies the other side's rows of that key to each of
 * them.
 *
 * <pre>
 *   orders --- sink ---\                orders --- Salted Reduce Sink ----- sink ---\
 *                      join     =&gt;                                                  join
 *   products - sink ---/                products - Dimension Replication -- sink ---/
 * </pre>
 *
 * <p>With 9 million orders of one product and 3 reducers, each reducer gets 3 million of them and a
 * copy of the product's row.
 */
package io.unskew.remedy.salt;
