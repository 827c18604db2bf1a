package io.unskew.remedy.ranges.task;

import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.rows.HashIndex;
import io.unskew.exec.rows.KeyTable;
import io.unskew.exec.SinkTap;
import io.unskew.remedy.salt.task.Salt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.jspecify.annotations.Nullable;

/**
 * On the sink of a window whose hot partitions are cut into {@link Ranges}. A {@link CarryOver}
 * undoes it in the reducers.
 */
public final class RangeRouter extends SinkTap<RangeRouter.Desc> {
  private static final long serialVersionUID = 1L;

  private transient @Nullable PartitionCutter[] cutters = {};
  private transient long rowsSpread;

  RangeRouter() {}

  public RangeRouter(Operator<?> sink, Desc desc) {
    super("RANGES", sink, desc);
  }

  @Override
  protected OutputCollector<HiveKey, BytesWritable> wrap(
      OutputCollector<HiveKey, BytesWritable> shuffle) throws IOException {
    cutters = new PartitionCutter[conf.partitions.length];
    rowsSpread = 0;
    HashIndex hot =
        new HashIndex(
            Arrays.stream(conf.partitions).mapToInt(ranges -> ranges.route.hash).toArray());
    MarkedRows out = new MarkedRows(conf.ties, conf.source, taskIndex(getConfiguration()), shuffle);
    Totals totals;
    Arguments moving;
    try {
      totals = new Totals(conf, getConfiguration());
      moving = new Arguments(conf.moving, conf, getConfiguration());
    } catch (HiveException e) {
      throw new IOException(e);
    }
    int task = taskIndex(getConfiguration());
    return (plainKey, value) -> {
      HiveKey key = out.stamped(plainKey);
      int found = hot.indexOf(key.hashCode());
      if (found == HashIndex.ABSENT
          || !KeyTable.startsWith(key, conf.partitions[found].partition)) {
        out.send(key.hashCode(), MarkedRows.COLD, key, value);
        return;
      }
      try {
        PartitionCutter cutter = cutters[found];
        if (cutter == null) {
          cutter = new PartitionCutter(found, conf, out, totals, moving, task);
          cutters[found] = cutter;
        }
        cutter.send(key, value);
        rowsSpread++;
      } catch (HiveException e) {
        throw new IOException(e);
      }
    };
  }

  @Override
  protected void sendTheRest() throws IOException, HiveException {
    List<Merger> mergers = new ArrayList<>();
    for (PrefixAggregate function : conf.carried) {
      mergers.add(function.merger());
    }
    for (PartitionCutter cutter : cutters) {
      if (cutter != null) {
        cutter.sendTheRest(mergers);
      }
    }
    count("ROWS_SPREAD", rowsSpread);
  }

  @Override
  protected void letGo() {
    cutters = new PartitionCutter[0];
  }

  /** The hot partitions, and what their window needs from other ranges. */
  @Explain(
      displayName = "Window Ranges",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  @SuppressWarnings("NullAway.Init") // A bean, as Hive's descriptors are.
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    public Ranges[] partitions;
    public PrefixAggregate[] carried;

    /** The arguments of the moving sums and averages, which need {@link FrameSeedRows}. */
    public List<List<ExprNodeDesc>> moving;

    public TableDesc key;
    public TableDesc value;
    public boolean ordered;

    /** Whether each range needs a row of every earlier key. */
    public boolean ranksDensely;

    public Ties ties;

    /** Divides a partition that has no order. */
    public Salt salt;

    /** Tells the members of a union apart. */
    public int source;

    /** How far the functions look around a row. */
    public int rowsBefore;

    public int rowsAfter;
  }
}
