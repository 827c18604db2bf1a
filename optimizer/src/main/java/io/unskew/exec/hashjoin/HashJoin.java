package io.unskew.exec.hashjoin;

import io.unskew.exec.TezTaskIo;
import io.unskew.exec.blocksort.RowBlock;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.exec.rows.KeySorter;
import io.unskew.exec.rows.RowTaker;
import io.unskew.hive.HiveSettings;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.tez.runtime.library.api.KeyValuesReader;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of a reducer's merge join, so that the rows need not be sorted. Hive sends it the
 * streamed side's {@link RowBlock}s through {@link RawSerDe}; the build side it reads by itself.
 */
public final class HashJoin extends BatchJoin<HashJoin.Desc> {
  private static final long serialVersionUID = 1L;

  private transient @Nullable HybridJoin hybrid;
  private transient @Nullable KeySorter sorter;
  private transient RowBlock.@Nullable Unpacker streamedRows;

  HashJoin() {}

  public HashJoin(Operator<?> beside, Desc desc) {
    super("HASHJOIN", beside, desc);
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    sorter = null;
    hybrid = null;
    streamedRows = null;
  }

  /** The tail is all of the task. */
  @Override
  protected Configuration settingsOfTheTail(Configuration task) {
    return HiveSettings.neverGivingUp(task);
  }

  @Override
  public void process(Object keyAndBlock, int tag) throws HiveException {

    try {
      if (streamedRows == null) {
        hybrid =
            new HybridJoin(
                Math.min(conf.maxBytes, TezTaskIo.spareHeap()),
                conf.kind.emitsEachMatch() || conf.testsConditions,
                TezTaskIo.disks(),
                this);
        readBuildSide(hybrid);
        sorter = conf.inKeyOrder ? TezTaskIo.newSorter(conf.maxBytes) : null;
        RowTaker next = sorter != null ? sorter : hybrid::join;
        // Once a LIMIT has its rows, the others are only counted.
        streamedRows =
            new RowBlock.Unpacker(
                (key, value) -> {
                  if (!getDone()) {
                    next.take(key, value);
                  }
                });
      }
      streamedRows.unpack((BytesWritable) ((List<?>) keyAndBlock).get(1));
    } catch (IOException e) {
      throw new HiveException(e);
    }
  }

  private void readBuildSide(HybridJoin join) throws IOException {
    KeyFormat.MatchTest matchTest = conf.key.matchTest();
    RowBlock.Unpacker rows =
        new RowBlock.Unpacker(
            (key, value) -> {
              if (matchTest.canMatch(key.getBytes(), key.getLength())) {
                join.addBuildRow(key, value);
              }
            });
    KeyValuesReader groups = (KeyValuesReader) TezTaskIo.rowsFrom(conf.buildFrom);
    while (groups.next()) {
      for (Object block : groups.getCurrentValues()) {
        rows.unpack((BytesWritable) block);
      }
    }
    TezTaskIo.addToRowsReadFrom(conf.buildFrom, rows.rowsBeyondBlocks());
  }

  /** Unsorted rows form no groups, and the operators below need not hear of each change of key. */
  @Override
  public void startGroup() {}

  @Override
  public void endGroup() {}

  @Override
  protected void closeOp(boolean abort) throws HiveException {
    try (HybridJoin join = hybrid;
        KeySorter inKeyOrder = sorter) {
      RowBlock.Unpacker rows = streamedRows;
      // A container keeps its operators for its next task.
      sorter = null;
      hybrid = null;
      streamedRows = null;
      if (join != null && rows != null && !abort) {
        TezTaskIo.addToRowsReadFrom(conf.streamedFrom, rows.rowsBeyondBlocks());
        if (inKeyOrder != null) {
          inKeyOrder.sorted().drainInto(join::join);
        }
        join.joinSpilledRows();
        count(
            "ROWS_SPILLED",
            join.rowsSpilled() + (inKeyOrder == null ? 0 : inKeyOrder.rowsSpilled()));
      }
    } catch (IOException e) {
      throw new HiveException(e);
    }
    super.closeOp(abort);
  }

  /** Where a key multiplies, users read the load from this counter, as they do for Hive's join. */
  @Override
  protected boolean countsItsRows() {
    return conf.multiplies;
  }

  /** Where the two sides come from. */
  @Explain(
      displayName = "Spilling Hash Join",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends BatchJoinDesc {
    private static final long serialVersionUID = 1L;

    public final String streamedFrom;
    public final String buildFrom;

    /** Whether the rows are joined in the order of their keys, as a merge join would. */
    public boolean inKeyOrder;

    /** Whether many more rows come out than go in. */
    public boolean multiplies;

    public Desc(String streamedFrom, String buildFrom) {
      this.streamedFrom = streamedFrom;
      this.buildFrom = buildFrom;
    }
  }
}
