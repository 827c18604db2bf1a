package io.unskew.it.servers;

import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** Once {@link #TRIGGER} exists, it hangs the next stitch that has written its draft. */
public final class StallingHdfs extends DistributedFileSystem {
  static final Path TRIGGER = new Path("/stall-a-stitch");

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    if (to.getName().startsWith("whole-") && delete(TRIGGER, false)) {
      try {
        Thread.sleep(Long.MAX_VALUE);
      } catch (InterruptedException e) {
        throw new InterruptedIOException();
      }
    }
    return super.rename(from, to);
  }
}
