package io.unskew.runtime.route;

import io.unskew.runtime.HashIndex;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapred.OutputCollector;
import org.jspecify.annotations.Nullable;

/**
 * Makes a task send the same copied rows in every attempt, though it may compute other ones.
 *
 * <p>Each attempt writes the rows of the copied keys to a folder of its own, and if it succeeds,
 * renames that to the task's. Only the first rename takes, and every attempt sends what it finds
 * there.
 */
public final class FirstVersion implements OutputCollector<HiveKey, BytesWritable> {
  private static final String FILE = "rows";

  /** On an object store a rename is a copy, and two attempts could both win. */
  private static final List<String> RENAME_AT_ONCE =
      Arrays.asList("hdfs", "viewfs", "webhdfs", "swebhdfs", "maprfs", "ofs", "o3fs", "file");

  private final HashIndex copied;
  private final OutputCollector<HiveKey, BytesWritable> router;
  private final FileSystem files;
  private final Path folder;
  private final Path ofThisAttempt;
  private @Nullable DataOutputStream out;

  FirstVersion(
      Path folder,
      Configuration task,
      int[] copiedHashes,
      OutputCollector<HiveKey, BytesWritable> router)
      throws IOException {
    this.copied = new HashIndex(copiedHashes);
    this.router = router;
    this.files = folder.getFileSystem(task);
    this.folder = folder;
    this.ofThisAttempt = new Path(folder, "attempt-" + UUID.randomUUID());
  }

  public static boolean canBeKeptIn(Path folder, Configuration conf) {
    URI where =
        folder.toUri().getScheme() == null ? FileSystem.getDefaultUri(conf) : folder.toUri();
    return RENAME_AT_ONCE.contains(where.getScheme());
  }

  @Override
  public void collect(HiveKey key, BytesWritable value) throws IOException {
    if (copied.indexOf(key.hashCode()) == HashIndex.ABSENT) {
      router.collect(key, value);
    } else {
      DataOutputStream rows = out();
      rows.writeBoolean(true);
      rows.writeInt(key.hashCode());
      rows.writeInt(key.getDistKeyLength());
      key.write(rows);
      value.write(rows);
    }
  }

  private DataOutputStream out() throws IOException {
    if (out == null) {
      out =
          new DataOutputStream(
              new BufferedOutputStream(files.create(new Path(ofThisAttempt, FILE))));
    }
    return out;
  }

  /** Having had no such row is a version too. */
  void sendAs(String task) throws IOException {
    try (DataOutputStream rows = out()) {
      rows.writeBoolean(false);
    }
    Path ofTheTask = new Path(folder, task);
    // A later rename fails, or moves its folder into the first one's; neither touches the file.
    if (!files.exists(ofTheTask)) {
      files.rename(ofThisAttempt, ofTheTask);
    }
    HiveKey key = new HiveKey();
    BytesWritable value = new BytesWritable();
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(files.open(new Path(ofTheTask, FILE))))) {
      while (in.readBoolean()) {
        key.setHashCode(in.readInt());
        key.setDistKeyLength(in.readInt());
        key.readFields(in);
        value.readFields(in);
        router.collect(key, value);
      }
    }
  }

  void abandon() {
    IOUtils.closeStream(out);
  }
}
