package io.unskew.exec.blocksort;

import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.PassingOperator;
import io.unskew.exec.TezTaskIo;
import io.unskew.exec.rows.GroupedRows;
import io.unskew.exec.rows.KeySorter;
import io.unskew.exec.rows.RowSource;
import io.unskew.hive.TaskInternals;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.tez.KeyValuesAdapter;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.BytesWritable;
import org.jspecify.annotations.Nullable;

/**
 * Stands first in a reducer whose rows come in {@link RowBlock}s. It sorts them, and gives them to
 * Hive's reader in place of Tez's records, so the reducer's own operators notice nothing.
 */
public final class BlockSorter extends PassingOperator<BlockSorter.Desc> {
  private static final long serialVersionUID = 1L;

  private transient @Nullable KeySorter sorter;
  private transient @Nullable RowSource sorted;

  BlockSorter() {}

  public BlockSorter(Operator<?> beside, Desc desc) {
    super("SORT", beside, desc);
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    sorted = null;
    // A rehearsal has no rows, and no task.
    if (inputObjInspectors[0] instanceof StructObjectInspector) {
      TezTaskIo.wrapReader(
          blocks -> new GroupedRows((key, value) -> sorted(blocks).next(key, value), () -> {}));
    }
  }

  @Override
  protected void processMadeUpRows() {
    TaskInternals.rehearseWrapping();
  }

  private RowSource sorted(KeyValuesAdapter blocks) throws IOException {
    if (sorted == null) {
      KeySorter all = TezTaskIo.newSorter(conf.maxBytes);
      sorter = all;
      RowBlock.Unpacker rows = new RowBlock.Unpacker(all);
      while (blocks.next()) {
        for (Object block : blocks.getCurrentValues()) {
          rows.unpack((BytesWritable) block);
        }
      }
      TezTaskIo.addToRowsReadFrom(conf.from, rows.rowsBeyondBlocks());
      sorted = all.sorted();
    }
    return sorted;
  }

  @Override
  protected void closeOp(boolean abort) {
    try (KeySorter done = sorter) {
      // A container keeps its operators for its next task.
      sorter = null;
      sorted = null;
      count("ROWS_SPILLED", done == null ? 0 : done.rowsSpilled());
    }
  }

  /** Where the blocks come from, and how many bytes of them a task may hold. */
  @Explain(
      displayName = "Block Sorter",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final String from;
    private final long maxBytes;

    public Desc(String from, long maxBytes) {
      this.from = from;
      this.maxBytes = maxBytes;
      explain("from " + from + ", sorted by their key");
    }
  }
}
