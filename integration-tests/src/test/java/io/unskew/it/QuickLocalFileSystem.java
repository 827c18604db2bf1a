package io.unskew.it;

import io.unskew.it.faults.SpyFileSystem;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hive.ql.io.ProxyLocalFileSystem;

/** Hadoop's own starts chmod for each file that it creates, which is much of a small job's time. */
public final class QuickLocalFileSystem extends ProxyLocalFileSystem {
  /** Runs when a file has been created, and before anything is written to it. */
  static volatile SpyFileSystem.Interference interference = (operation, path) -> {};

  public QuickLocalFileSystem() {
    fs =
        new RawLocalFileSystem() {
          @Override
          public void setPermission(Path path, FsPermission permission) throws IOException {
            try {
              interference.before("write", path);
            } catch (InterruptedException e) {
              throw new InterruptedIOException();
            }
            String symbols =
                permission.getUserAction().SYMBOL
                    + permission.getGroupAction().SYMBOL
                    + permission.getOtherAction().SYMBOL;
            Files.setPosixFilePermissions(
                pathToFile(path).toPath(), PosixFilePermissions.fromString(symbols));
          }
        };
  }
}
