package io.unskew.exec.replay;

import io.unskew.hive.TezSettings;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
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
import org.apache.hadoop.hive.conf.HiveConf;

/**
 * A file that a task writes in a draft folder of its own, which it then renames to a name that only
 * one task can get. Closing it removes a draft that did not get the name.
 */
public final class AtomicCommit implements Closeable {
  /** On an object store a rename is a copy, and two attempts could both win. */
  private static final List<String> SHARED_AND_ATOMIC =
      Arrays.asList("hdfs", "viewfs", "webhdfs", "swebhdfs", "maprfs", "ofs", "o3fs");

  private static final String FILE = "rows";

  private final FileSystem files;
  private final Path folder;
  private final DataOutputStream out;
  private Path draft;

  public AtomicCommit(Path folder, Configuration conf) throws IOException {
    this.files = folder.getFileSystem(conf);
    this.folder = folder;
    this.draft = new Path(folder, "attempt-" + UUID.randomUUID());
    this.out = new DataOutputStream(new BufferedOutputStream(files.create(new Path(draft, FILE))));
  }

  /** On a cluster each node has a {@code file:} folder of its own, in which every attempt wins. */
  public static boolean worksIn(Path folder, HiveConf conf) {
    URI where =
        folder.toUri().getScheme() == null ? FileSystem.getDefaultUri(conf) : folder.toUri();
    return SHARED_AND_ATOMIC.contains(where.getScheme())
        || ("file".equals(where.getScheme()) && new TezSettings(conf).runsInThisProcess());
  }

  /** The first number that anyone has proposed under this name. */
  public static long agreeOn(Path folder, String name, long proposed, Configuration conf)
      throws IOException {
    try (AtomicCommit commit = new AtomicCommit(folder, conf)) {
      commit.out().writeLong(proposed);
      commit.commitAs(name);
      try (DataInputStream in = commit.open(name)) {
        return in.readLong();
      }
    }
  }

  public DataOutputStream out() {
    return out;
  }

  /**
   * A later rename fails, or moves its folder into the first one's; neither touches the first one's
   * file.
   */
  public void commitAs(String name) throws IOException {
    out.close();
    Path committed = new Path(folder, name);
    if (!files.exists(committed) && files.rename(draft, committed)) {
      draft = new Path(committed, draft.getName());
    }
  }

  /** The file of whoever got the name. */
  public DataInputStream open(String name) throws IOException {
    return read(new Path(folder, name));
  }

  /** What this task has written, unless that got a name. */
  public DataInputStream openDraft() throws IOException {
    out.close();
    return read(draft);
  }

  private DataInputStream read(Path in) throws IOException {
    return new DataInputStream(new BufferedInputStream(files.open(new Path(in, FILE))));
  }

  @Override
  public void close() throws IOException {
    out.close();
    files.delete(draft, true);
  }
}
