package io.unskew.it.faults;

import io.unskew.it.TestHive;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FutureDataInputStreamBuilder;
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

  /** Runs when the sampler opens a file, asks for its status or lists a folder. */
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
    create(hive, table, "ORC", "SELECT * FROM orders");
  }

  /** A query's rows under {@code spy://}, in files that no sample has seen. */
  public static void create(TestHive hive, String table, String format, String query) {
    hive.execute(
        "DROP TABLE IF EXISTS " + table,
        "CREATE TABLE %s STORED AS %s LOCATION 'spy://%s' AS %s"
            .formatted(table, format, newFolder(hive), query));
    reset();
  }

  /** Installs this file system, and names a local folder for a table. */
  public static java.nio.file.Path newFolder(TestHive hive) {
    hive.session().set("fs.spy.impl", SpyFileSystem.class.getName());
    return hive.embedded().home().resolve("spy").resolve(UUID.randomUUID().toString());
  }

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    READERS.add(UserGroupInformation.getCurrentUser().getUserName());
    allow("open", file);
    return super.open(file, bufferSize);
  }

  /** Text files are opened this way, which would go straight to the local disk. */
  @Override
  public FutureDataInputStreamBuilder openFile(Path file) throws IOException {
    allow("open", file);
    return super.openFile(file);
  }

  @Override
  public FileStatus getFileStatus(Path file) throws IOException {
    allow("status", file);
    return statusOf(file);
  }

  @Override
  public FileStatus[] listStatus(Path folder) throws IOException {
    allow("list", folder);
    String[] names = new File(folder.toUri().getPath()).list((in, name) -> !name.endsWith(".crc"));
    if (names == null) {
      return new FileStatus[] {statusOf(folder)};
    }
    List<FileStatus> entries = new ArrayList<>();
    for (String name : names) {
      entries.add(statusOf(new Path(folder, name)));
    }
    return entries.toArray(FileStatus[]::new);
  }

  /** Hadoop's own starts a process for each file, to learn its owner. */
  private FileStatus statusOf(Path path) throws FileNotFoundException {
    File file = new File(path.toUri().getPath());
    if (!file.exists()) {
      throw new FileNotFoundException(path.toString());
    }
    return new FileStatus(
        file.length(), file.isDirectory(), 1, 32 << 20, file.lastModified(), path);
  }

  @Override
  public RemoteIterator<FileStatus> listStatusIterator(Path folder) throws IOException {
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
