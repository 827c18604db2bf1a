package io.unskew.exec.blocksort;

import io.unskew.exec.SinkStage;
import io.unskew.exec.Trait;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/**
 * Packs the rows that go to a hash join or a {@link BlockSorter} into blocks.
 *
 * <p>The edge stays Hive's own sorted one, with its share of the task's memory and its ways of
 * surviving a bad node. But it has fewer records to sort.
 */
@Explain(
    displayName = "Row Packer",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
    vectorization = Vectorization.OPERATOR_PATH)
public final class RowPacker extends SinkStage {
  private static final long serialVersionUID = 1L;

  private final int partitions;
  private final boolean wholeKeys;

  /** A join needs only the part of a key that must be equal; a sort needs all of it. */
  public RowPacker(int partitions, boolean wholeKeys) {
    this.partitions = partitions;
    this.wholeKeys = wholeKeys;
    explain("in blocks, unsorted");
  }

  @Override
  protected String kind() {
    return "PACK";
  }

  @Override
  public Set<Trait> traits() {
    return EnumSet.of(Trait.PACKS_ROWS);
  }

  @Override
  public Run open(Context task, OutputCollector<HiveKey, BytesWritable> next) {
    return new Packing(partitions, wholeKeys, task.taskIndex(), next);
  }

  @Override
  protected void rehearse(Run run) throws IOException {
    sendMadeUpRows(run, new byte[1], 0, -1);
  }
}
