package io.unskew.it.faults;

import io.unskew.it.TestHive;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.ProxyLocalFileSystem;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.functional.RemoteIterators;

/**
 * The local disk as {@code spy://}. It notes who reads, and lets a test interfere with the sampler.
 */
public final class SpyFileSystem extends ProxyLocalFileSystem {
  public static final String INSTALLED = "fs.spy.impl=" + SpyFileSystem.class.getName();

  /** The user behind each opening of a file, by anyone. */
  public static final List<String> READERS = new CopyOnWriteArrayList<>();

  /** Runs when the sampler opens a file or lists a folder. */
  public interface Interference {
    void before(String operation, Path path) throws IOException, InterruptedException;
  }

  private static volatile Interference interference = (operation, path) -> {};

  public static void interfere(Interference with) {
    interference = with;
  }

  public static void reset() {
    interference = (operation, path) -> {};
    READERS.clear();
  }

  /** A copy of the orders under {@code spy://}, in files that no sample has seen. */
  public static void createOrders(TestHive hive, String table) {
    hive.session().set("fs.spy.impl", SpyFileSystem.class.getName());
    String location =
        "spy://" + hive.embedded().home().resolve("spy").resolve(UUID.randomUUID().toString());
    hive.execute(
        "DROP TABLE IF EXISTS " + table,
        "CREATE TABLE %s STORED AS ORC LOCATION '%s' AS SELECT * FROM orders"
            .formatted(table, location));
    reset();
  }

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    READERS.add(UserGroupInformation.getCurrentUser().getUserName());
    allow("open", file);
    return super.open(file, bufferSize);
  }

  @Override
  public RemoteIterator<FileStatus> listStatusIterator(Path folder) throws IOException {
    allow("list", folder);
    Iterator<FileStatus> entries = Arrays.asList(listStatus(folder)).iterator();
    return RemoteIterators.remoteIteratorFromIterator(entries);
  }

  private static void allow(String operation, Path path) throws IOException {
    try {
      if (Thread.currentThread().getName().equals("unskew-sampler")) {
        interference.before(operation, path);
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }
}
