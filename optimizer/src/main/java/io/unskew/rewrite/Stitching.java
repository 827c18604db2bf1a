package io.unskew.rewrite;

import io.unskew.exec.replay.AtomicCommit;
import io.unskew.exec.stitch.StitchFormat;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.RequiredProperty;
import io.unskew.plan.Shuffle;
import io.unskew.plan.Write;
import io.unskew.verdict.Rewrite;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;

/**
 * Whether the files of a shuffle's reducers must be stitched, and whether they can be. The verifier
 * asks, and so does a rule that has a choice.
 */
public final class Stitching {
  private final Shuffle shuffle;
  private final QueryContext query;

  public Stitching(Shuffle shuffle, QueryContext query) {
    this.shuffle = shuffle;
    this.query = query;
  }

  public List<FileSinkDesc> sinks() {
    return isAWrite() ? Write.of(shuffle).files() : shuffle.writes().sinks();
  }

  private boolean isAWrite() {
    return shuffle.consumer() instanceof Write;
  }

  /** Whether buckets, an ORDER BY or a DISTRIBUTE BY say which rows each file holds. */
  public boolean mustKeepHivesFiles() {
    return isAWrite()
        && (Write.of(shuffle).writesBuckets()
            || shuffle.isTotalOrder()
            || !(Write.of(shuffle).isHivesOwn(query.properties)
                || query.options.splitsDistributeBy));
  }

  /**
   * Whether any of its files may be put together, with no harm to an order or to what a user has
   * asked for.
   */
  public boolean servesSmallFiles() {
    boolean anyWillDo =
        !isAWrite()
            || (!mustKeepHivesFiles()
                && Write.of(shuffle).isHivesOwn(query.properties)
                && !Write.of(shuffle).isOrdered(query.properties));
    return anyWillDo
        && !sinks().isEmpty()
        && sinks().stream().noneMatch(RequiredProperty::writesBuckets)
        && !query.options.objectionTo(Rewrite.STITCH).isPresent()
        && !obstacle().isPresent();
  }

  /** What keeps the files from being stitched, in a user's words. */
  public Optional<String> obstacle() {
    if (!shuffle.stage().graph().isPresent() || shuffle.node().work().getLlapMode()) {
      return Optional.of("files are stitched only in the containers of Tez");
    }
    return sinks().stream()
        .map(this::obstacleIn)
        .filter(Optional::isPresent)
        .findFirst()
        .orElse(Optional.empty());
  }

  private Optional<String> obstacleIn(FileSinkDesc sink) {
    Properties table = sink.getTableInfo().getProperties();
    if (!sink.isMmTable()
        && (sink.getWriteType() != AcidUtils.Operation.NOT_ACID
            || AcidUtils.isTablePropertyTransactional(table))) {
      return Optional.of("the row ids of a full ACID table tie each file to one task");
    }
    if (sink.getTableInfo().isNonNative() || !StitchFormat.of(sink, query.conf).isPresent()) {
      return Optional.of("files of this format cannot be stitched");
    }
    if (sink.isMmTable() && HiveCompat.isHive3()) {
      return Optional.of(
          "Hive 3 keeps no list of the files that it writes to an insert-only table");
    }
    if (sink.isMultiFileSpray()) {
      return Optional.of("there are more buckets than reducers");
    }
    if (sink.isLinkedFileSink()
        || table.containsKey("compactiontable")
        || (sink.getLbCtx() != null && sink.getLbCtx().isSkewedStoredAsDir())) {
      return Optional.of("a UNION ALL, a compaction or STORED AS DIRECTORIES names its files");
    }
    // The server renames the files, which on an object store would be a copy.
    return AtomicCommit.worksIn(sink.getDirName(), query.conf)
        ? Optional.empty()
        : Optional.of("files are stitched only on HDFS and its like");
  }
}
