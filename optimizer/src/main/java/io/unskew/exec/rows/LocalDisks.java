package io.unskew.exec.rows;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.jspecify.annotations.Nullable;

/** A task's folders on the node's disks, among which Hadoop picks one that works and has room. */
public final class LocalDisks {
  private static final String FOLDERS = "io.unskew.spill.folders";

  private final LocalDirAllocator allocator = new LocalDirAllocator(FOLDERS);
  private final String[] folders;

  /** Making one parses Hadoop's XML files, which a task that spills nothing is spared. */
  private @Nullable Configuration conf;

  public LocalDisks(String... folders) {
    this.folders = folders;
  }

  /** A name for a new file. The more room a disk has, the likelier it is picked. */
  Path newFile() throws IOException {
    if (conf == null) {
      conf = new Configuration();
      conf.setStrings(FOLDERS, folders);
    }
    String name = "unskew-" + UUID.randomUUID() + ".spill";
    return Paths.get(allocator.getLocalPathForWrite(name, conf).toUri().getPath());
  }
}
