package io.unskew.runtime.join;

import static java.util.Objects.requireNonNull;

import io.unskew.runtime.ExplainedDesc;
import io.unskew.runtime.SinkTap;
import io.unskew.runtime.TezTaskIo;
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
 * Packs the rows that go to a {@link HashJoin} into blocks.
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
    blocks = new Packing(conf.partitions, taskIndex(getConfiguration()), shuffle);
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

  /** How many partitions the shuffle has. The join's vertex must be pinned at that. */
  @Explain(
      displayName = "Row Packer",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final int partitions;

    public Desc(int partitions) {
      this.partitions = partitions;
      explain("in blocks, unsorted");
    }
  }
}
