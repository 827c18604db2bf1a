/**
 * Shares the rows of a heavy writer among several, whose files are then stitched into the one that
 * Hive would have written.
 *
 * <pre>
 *   sales - sink - 16 writers   =&gt;   sales - Writer Parts - sink - 32 writers - stitch
 * </pre>
 *
 * <p>With half of all sales in bucket 7 of 16, writers 7 and 16 to 31 each get a seventeenth of
 * that bucket. If the table is sorted, each gets the next range of its order. Their files become
 * {@code 000007_0}, and the other buckets are never touched. An ORDER BY is the case of one heavy
 * writer and no others.
 */
package io.unskew.remedy.parts;
