package io.unskew.runtime;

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

/**
 * A file that a task writes in a folder of its own, and then renames to a name that only one task
 * can get.
 */
public final class Claim implements Closeable {
  /** On an object store a rename is a copy, and two attempts could both win. */
  private static final List<String> RENAME_AT_ONCE =
      Arrays.asList("hdfs", "viewfs", "webhdfs", "swebhdfs", "maprfs", "ofs", "o3fs", "file");

  private final FileSystem files;
  private final Path folder;
  private final Path own;
  private final DataOutputStream out;

  public Claim(Path folder, String file, Configuration conf) throws IOException {
    this.files = folder.getFileSystem(conf);
    this.folder = folder;
    this.own = new Path(folder, "attempt-" + UUID.randomUUID());
    this.out = new DataOutputStream(new BufferedOutputStream(files.create(new Path(own, file))));
  }

  public static boolean worksIn(Path folder, Configuration conf) {
    URI where =
        folder.toUri().getScheme() == null ? FileSystem.getDefaultUri(conf) : folder.toUri();
    return RENAME_AT_ONCE.contains(where.getScheme());
  }

  public DataOutputStream out() {
    return out;
  }

  /**
   * A later rename fails, or moves its folder into the first one's; neither touches the first one's
   * file.
   */
  public void make(String name) throws IOException {
    out.close();
    if (!files.exists(new Path(folder, name))) {
      files.rename(own, new Path(folder, name));
    }
  }

  /** The file of whoever got the name. */
  public DataInputStream open(String name, String file) throws IOException {
    return new DataInputStream(
        new BufferedInputStream(files.open(new Path(new Path(folder, name), file))));
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
