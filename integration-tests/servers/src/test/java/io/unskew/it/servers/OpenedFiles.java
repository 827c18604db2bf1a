package io.unskew.it.servers;

import static java.util.stream.Collectors.toSet;

import java.net.InetAddress;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hdfs.server.namenode.AuditLogger;

/** The name node's record of who has opened which file. */
public final class OpenedFiles implements AuditLogger {
  private static final Queue<Map.Entry<String, String>> PATHS_AND_USERS =
      new ConcurrentLinkedQueue<>();

  static void forget() {
    PATHS_AND_USERS.clear();
  }

  /** Those who were let read a file of the table. */
  static Set<String> readersOf(String table) {
    return PATHS_AND_USERS.stream()
        .filter(opened -> opened.getKey().contains("/" + table + "/"))
        .map(Map.Entry::getValue)
        .collect(toSet());
  }

  @Override
  public void initialize(Configuration conf) {}

  @Override
  public void logAuditEvent(
      boolean allowed,
      String user,
      InetAddress client,
      String command,
      String path,
      String target,
      FileStatus status) {
    if (allowed && command.equals("open")) {
      PATHS_AND_USERS.add(Map.entry(path, user.replaceFirst("[/@ ].*", "")));
    }
  }
}
