package io.unskew.runtime;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalDirAllocator;

/** A task's folders on the node's disks, among which Hadoop picks one that works and has room. */
public final class LocalDisks {
  private static final String FOLDERS = "unskew.spill.folders";

  private final LocalDirAllocator allocator = new LocalDirAllocator(FOLDERS);
  private final Configuration conf = new Configuration();

  public LocalDisks(String... folders) {
    conf.setStrings(FOLDERS, folders);
  }

  /** A name for a new file. The more room a disk has, the likelier it is picked. */
  Path newFile() throws IOException {
    String name = "unskew-" + UUID.randomUUID() + ".spill";
    return Paths.get(allocator.getLocalPathForWrite(name, conf).toUri().getPath());
  }
}
