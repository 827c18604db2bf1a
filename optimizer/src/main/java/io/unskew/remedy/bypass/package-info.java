/**
 * Keeps the hot rows out of the shuffle: they are joined in the tasks that scan them.
 *
 * <pre>
 *   products - sink -\                    products -+- Dimension Replication - sink -\
 *                     join - tail   =&gt;              +- Broadcast Output               join - tail -\
 *   orders --- sink -/                                        :                      /              union
 *                                         orders ---+- Hot Row Bypass - sink -------/              /
 *                                                   +- Hot Key Join - copy of the tail -----------/
 * </pre>
 *
 * <p>With 9 million orders of one product, every scan task gets that product's row by a broadcast
 * and joins its own orders of it. Only the orders of the other products are shuffled.
 */
package io.unskew.remedy.bypass;
