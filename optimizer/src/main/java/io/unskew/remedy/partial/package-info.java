/**
 * A task stops aggregating before the shuffle when most of its rows are groups of their own. It
 * then sends every row of a hot group too. This keeps it going.
 *
 * <pre>
 *   scan - partial group by - sink    =&gt;    scan - Relay - partial group by that never gives up - sink
 * </pre>
 *
 * <p>If a third of the clicks have no session and each other click has its own, Hive gives up and
 * shuffles every click without one. With this remedy each task sends only a few rows for them.
 */
package io.unskew.remedy.partial;
