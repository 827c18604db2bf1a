package io.unskew.exec.blocksort;

import static java.util.Objects.requireNonNull;

import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.SinkTap;
import io.unskew.exec.TezTaskIo;
import java.io.IOException;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.jspecify.annotations.Nullable;

/**
 * Packs the rows that go to a hash join or a {@link BlockSorter} into blocks.
 *
 * <p>The edge stays Hive's own sorted one, with its share of the task's memory and its ways of
 * surviving a bad node. But it has fewer records to sort.
 */
public final class RowPacker extends SinkTap<RowPacker.Desc> {
  private static final long serialVersionUID = 1L;

  private transient @Nullable Packing blocks;

  RowPacker() {}

  public RowPacker(Operator<?> sink, Desc desc) {
    super("PACK", sink, desc);
  }

  @Override
  protected OutputCollector<HiveKey, BytesWritable> wrap(
      OutputCollector<HiveKey, BytesWritable> shuffle) {
    blocks = new Packing(conf.partitions, conf.wholeKeys, taskIndex(getConfiguration()), shuffle);
    return blocks;
  }

  @Override
  protected int[] hashesToRehearse() {
    return new int[] {0, -1};
  }

  @Override
  protected void sendTheRest() throws IOException {
    TezTaskIo.addToRowsSent(requireNonNull(blocks).sendAll());
  }

  @Override
  protected void letGo() {
    blocks = null;
  }

  /** How many partitions the shuffle has. */
  @Explain(
      displayName = "Row Packer",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final int partitions;

    private final boolean wholeKeys;

    /** A join needs only the part of a key that must be equal; a sort needs all of it. */
    public Desc(int partitions, boolean wholeKeys) {
      this.partitions = partitions;
      this.wholeKeys = wholeKeys;
      explain("in blocks, unsorted");
    }
  }
}
