/**
 * Puts files together without decoding their rows, after the job that wrote them and before Hive
 * moves them into the table.
 *
 * <pre>
 *   Tez job          StitchTask, in the server                                   Hive's move
 *   000000_0         lists the files and groups them                             000000_0
 *   000001_0  ---&gt;   has containers write each group as one file, elsewhere ---&gt; 000001_0
 *   000002_0         deletes the parts, and gives that file its name
 * </pre>
 *
 * <p>No container touches a part, so any of them may run twice. Nothing is visible in the table
 * until the statement has succeeded.
 */
package io.unskew.exec.stitch;
