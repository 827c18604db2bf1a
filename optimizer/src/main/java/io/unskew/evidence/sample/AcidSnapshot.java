package io.unskew.evidence.sample;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hive.common.ValidWriteIdList;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.thrift.TException;

/** Tells which folders of a transactional table hold its committed rows, each of them once. */
final class AcidSnapshot {
  private static final Pattern BASE = Pattern.compile("base_(\\d{1,18}).*");
  private static final Pattern DELTA = Pattern.compile("delta_(\\d{1,18})_(\\d{1,18}).*");

  private final ValidWriteIdList committed;

  /** Asks the metastore, since an EXPLAIN has no snapshot of its own. */
  AcidSnapshot(Table table, HiveConf conf) throws HiveException {
    try {
      committed = Hive.get(conf).getMSC().getValidWriteIds(table.getFullyQualifiedName());
    } catch (TException e) {
      throw new HiveException(e);
    }
  }

  /** Deletions are ignored: they only blur the evidence. */
  List<FileStatus> visible(List<FileStatus> entries) {
    long base =
        entries.stream()
            .mapToLong(entry -> writeId(BASE, 1, entry))
            .filter(id -> id > 0 && committed.isWriteIdValid(id))
            .max()
            .orElse(0);
    List<FileStatus> deltas =
        entries.stream()
            .filter(entry -> first(entry) > base && isCommitted(entry))
            .collect(toList());
    List<FileStatus> compacted =
        deltas.stream().filter(delta -> first(delta) < last(delta)).collect(toList());
    return Stream.concat(
            entries.stream()
                .filter(entry -> base > 0 ? writeId(BASE, 1, entry) == base : entry.isFile()),
            deltas.stream()
                .filter(delta -> compacted.stream().noneMatch(wider -> covers(wider, delta))))
        .collect(toList());
  }

  static boolean isBase(FileStatus entry) {
    return writeId(BASE, 1, entry) >= 0;
  }

  /** A streaming writer still has its file open until the last write of its batch. */
  private boolean isCommitted(FileStatus delta) {
    return committed.isWriteIdValid(last(delta));
  }

  private static boolean covers(FileStatus wider, FileStatus delta) {
    return first(wider) <= first(delta)
        && last(delta) <= last(wider)
        && last(wider) - first(wider) > last(delta) - first(delta);
  }

  private static long first(FileStatus delta) {
    return writeId(DELTA, 1, delta);
  }

  private static long last(FileStatus delta) {
    return writeId(DELTA, 2, delta);
  }

  private static long writeId(Pattern kind, int group, FileStatus entry) {
    Matcher name = kind.matcher(entry.getPath().getName());
    return name.matches() ? Long.parseLong(name.group(group)) : -1;
  }
}
