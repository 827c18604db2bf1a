package io.unskew.remedy.bypass.task;

import io.unskew.exec.TezTaskIo;
import io.unskew.exec.hashjoin.BatchJoin;
import io.unskew.exec.hashjoin.JoinedBatch;
import io.unskew.exec.hashjoin.Shortcut;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.exec.rows.KeyTable;
import io.unskew.exec.rows.RowsByKey;
import io.unskew.exec.rows.StoredRow;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.Wiring;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.tez.runtime.library.api.KeyValueReader;
import org.jspecify.annotations.Nullable;

/**
 * Joins the hot keys' rows in the task that scans them, and feeds a copy of the operators that
 * follow the join. Its rows come from a {@link HotRowBypass}, not from its parent.
 *
 * <p>The build side also sends all its rows through the shuffle. So if the broadcast ones do not
 * fit, this operator declines every row, and the query runs as Hive planned it.
 */
@SuppressWarnings("NullAway.Init") // Hive calls initializeOp.
public final class HotKeyJoin extends BatchJoin<HotKeyJoinDesc> {
  private static final long serialVersionUID = 1L;

  private transient KeyFormat.MatchTest matchTest;
  private transient BytesWritable untagged;
  private transient KeyTable<Boolean> witnessed;
  private transient boolean loaded;
  private transient @Nullable RowsByKey build;
  private transient @Nullable HottestKey hottest;
  private transient long rowsJoined;
  private transient long rowsDeclined;

  HotKeyJoin() {}

  public HotKeyJoin(Operator<?> beside, HotKeyJoinDesc desc) {
    super("HOTJOIN", beside, desc);
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    // A container reuses its operators for its next task.
    loaded = false;
    hottest = null;
    rowsJoined = 0;
    rowsDeclined = 0;
    matchTest = conf.key.matchTest();
    untagged = new BytesWritable();
    witnessed = new KeyTable<>();
  }

  /** Hive names a file after its task, and deletes one of two that have the same number. */
  @Override
  protected Configuration settingsOfTheTail(Configuration ofTheScan) {
    if (conf.taskIndexOffset == 0
        && Wiring.below(this).stream().noneMatch(each -> each.getConf() instanceof GroupByDesc)) {
      return ofTheScan;
    }
    Configuration task = HiveSettings.neverGivingUp(new JobConf(ofTheScan));
    int index = taskIndex(task) + conf.taskIndexOffset;
    TaskAttemptID attempt =
        conf.taskIndexOffset == 0 ? null : TaskAttemptID.forName(task.get("mapred.task.id"));
    if (attempt != null) {
      TaskID id = new TaskID(attempt.getJobID(), attempt.getTaskType(), index);
      task.set("mapred.task.id", new TaskAttemptID(id, attempt.getId()).toString());
    }
    task.setInt("mapred.task.partition", index);
    return task;
  }

  @Override
  public void process(Object row, int tag) {}

  /** Joins a row, or returns false if it must go through the shuffle. */
  boolean offer(HiveKey key, BytesWritable value, boolean sendsWitnesses) throws IOException {
    if (!loaded) {
      build = readBroadcast().orElse(null);
      loaded = true;
    }
    if (build == null) {
      rowsDeclined++;
      return false;
    }
    if (conf.broadcastFrom == null && matchTest.canMatch(key)) {
      return false; // It only shares its hash with a NULL key.
    }
    untagged.set(key.getBytes(), 0, key.getDistKeyLength());
    StoredRow match = build.find(untagged);
    if (sendsWitnesses
        && match != null
        && witnessed.get(untagged.getBytes(), untagged.getLength()) == null) {
      witnessed.put(untagged.copyBytes(), true);
      return false;
    }
    if (hottest == null
        && conf.shortcut != null
        && key.hashCode() == conf.hottestHash
        && !(conf.keepsOrderOfMatches && match != null && match.hasNext())) {
      hottest = new HottestKey(build, new BytesWritable(untagged.copyBytes()), conf.shortcut);
    }
    if (match == null || !matched(match, value, false)) {
      unmatched(untagged, value);
    }
    rowsJoined++;
    return true;
  }

  /** Once a row of the hottest key has come, joins that key's rows of each batch as they are. */
  void takeHottestRows(Object rows, Operator<?> sink) throws HiveException {
    if (hottest == null) {
      sink.process(rows, 0);
    } else {
      try {
        hottest.take((VectorizedRowBatch) rows, sink);
      } catch (IOException e) {
        throw new HiveException(e);
      }
    }
  }

  private Optional<RowsByKey> readBroadcast() throws IOException {
    if (conf.broadcastFrom == null) {
      return Optional.of(new RowsByKey());
    }
    FetchWatch watch = FetchWatch.over(conf.broadcastFrom);
    try {
      return RowsByKey.read((KeyValueReader) TezTaskIo.rowsFrom(conf.broadcastFrom), conf.maxBytes);
    } finally {
      watch.close();
    }
  }

  @Override
  protected void closeOp(boolean abort) throws HiveException {
    super.closeOp(abort);
    count("ROWS_BYPASSED", rowsJoined);
    count("ROWS_NOT_BYPASSED", rowsDeclined);
  }

  private final class HottestKey {
    private final RowsByKey rows;
    private final BytesWritable serializedKey;
    private final Shortcut shortcut;
    private final JoinedBatch output;
    private final ColumnVector[] key;
    private final int[] hot = new int[VectorizedRowBatch.DEFAULT_SIZE];
    private final int[] cold = new int[VectorizedRowBatch.DEFAULT_SIZE];

    HottestKey(RowsByKey rows, BytesWritable serializedKey, Shortcut shortcut) throws IOException {
      this.rows = rows;
      this.serializedKey = serializedKey;
      this.shortcut = shortcut;
      this.output = new JoinedBatch(conf);
      this.key = output.decodeKey(serializedKey);
    }

    void take(VectorizedRowBatch batch, Operator<?> sink) throws HiveException, IOException {
      if (batch.size > VectorizedRowBatch.DEFAULT_SIZE) {
        sink.process(batch, 0);
        return;
      }
      int hotRows = shortcut.divide(batch, key, hot, cold);
      StoredRow match = rows.find(serializedKey);
      if (hotRows > 0
          && (match == null ? conf.kind.keepsUnmatchedRows() : conf.kind.keepsMatchedRows())) {
        do {
          output.addAll(serializedKey, match, shortcut, batch, hot, hotRows);
          emit(output.finish());
          output.clear();
        } while (match != null && conf.kind.emitsEachMatch() && match.advance());
      }
      rowsJoined += hotRows;
      // The batch may have other readers, so its selection is put back.
      int[] selected = batch.selected;
      boolean selectedInUse = batch.selectedInUse;
      int size = batch.size;
      batch.selected = cold;
      batch.selectedInUse = true;
      batch.size = size - hotRows;
      sink.process(batch, 0);
      batch.selected = selected;
      batch.selectedInUse = selectedInUse;
      batch.size = size;
    }
  }
}
