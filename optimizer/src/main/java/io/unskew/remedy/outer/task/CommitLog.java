package io.unskew.remedy.outer.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.unskew.exec.replay.AtomicCommit;
import io.unskew.exec.rows.RowFile;
import io.unskew.exec.rows.RowStream;
import io.unskew.exec.rows.RowTaker;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;

/**
 * A list in the scratch folder on which the tasks of a vertex sign, each with some rows. One task
 * finds it complete, and that is the same task in every attempt. No task waits or tries again.
 *
 * <p>The tasks arrive in groups, and one that sees its group complete goes on for all of it to the
 * next level. So each makes a few calls of the file system, however many there are.
 */
final class CommitLog {
  private static final int GROUP = 32;

  private final Path folder;
  private final Configuration conf;
  private final int task;
  private final int tasks;
  private final long maxBytes;
  private final Runnable stillWorking;

  CommitLog(
      Path folder, Configuration conf, int task, int tasks, long maxBytes, Runnable stillWorking) {
    this.folder = folder;
    this.conf = conf;
    this.task = task;
    this.tasks = tasks;
    this.maxBytes = maxBytes;
    this.stillWorking = stillWorking;
  }

  /**
   * Returns true if this task completed the list. {@code all} has then got each task's rows, with
   * the task as their value.
   */
  boolean sign(RowFile rows, RowTaker all) throws IOException {
    try (AtomicCommit note = new AtomicCommit(folder, conf)) {
      write(rows, note.out());
      note.commitAs(Integer.toString(task));
      if (!isLast()) {
        return false;
      }

      for (int signer = 0; signer < tasks; signer++) {
        String name = Integer.toString(signer);
        BytesWritable ofTheTask = new BytesWritable(name.getBytes(UTF_8));
        try (DataInputStream in = note.open(name)) {
          for (RowStream stream = new RowStream(); stream.next(in); ) {
            all.take(stream.key, ofTheTask);
          }
        }
        stillWorking.run();
      }
      return true;
    }
  }

  private void write(RowFile rows, DataOutputStream out) throws IOException {
    rows.readInto(
        (row, empty, matched) -> {
          if (out.size() + (long) row.getLength() > maxBytes) {
            throw new IOException(
                "Unskew: this outer join has far more rows without a match than expected, and they pass unskew.admin.max.saved.bytes. Run it with unskew.mode=off");
          }
          RowStream.write(out, row, empty, 0);
        });
    RowStream.end(out);
  }

  private boolean isLast() throws IOException {
    int member = task;
    for (int members = tasks; members > 1; members = (members + GROUP - 1) / GROUP) {
      int group = member / GROUP;
      if (!isLastOf(
          new Path(folder, "group-" + group + "-of-" + members),
          member,
          Math.min(GROUP, members - group * GROUP))) {
        return false;
      }
      member = group;
    }
    return true;
  }

  /**
   * Whoever arrives last sees all, but so may others, and so may a late attempt of a task that has
   * already ended. That attempt must not win, since its output is thrown away. So a member's
   * attempts first agree on what it saw.
   */
  private boolean isLastOf(Path group, int member, int size) throws IOException {
    FileSystem files = group.getFileSystem(conf);
    Path arrivals = new Path(group, "arrivals");
    files.mkdirs(new Path(arrivals, Integer.toString(member)));
    return AtomicCommit.agreeOn(group, "seen-by-" + member, files.listStatus(arrivals).length, conf)
            == size
        && AtomicCommit.agreeOn(group, "last", member, conf) == member;
  }
}
