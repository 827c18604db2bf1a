package io.unskew.remedy.ranges.task;

import io.unskew.exec.SinkStage;
import io.unskew.exec.Trait;
import io.unskew.exec.rows.HashIndex;
import io.unskew.exec.rows.KeyTable;
import io.unskew.remedy.salt.task.Salt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.ql.Context;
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
@Explain(
    displayName = "Window Ranges",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
    vectorization = Vectorization.OPERATOR_PATH)
@SuppressWarnings("NullAway.Init") // A bean, as Hive's descriptors are.
public final class RangeRouter extends SinkStage {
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

  /** Whether all rows get one total, whose rounding depends on the order in which a task adds. */
  public boolean roundsAWholeTotal;

  @Override
  protected String kind() {
    return "RANGES";
  }

  @Override
  public Set<Trait> traits() {
    Set<Trait> traits = EnumSet.of(Trait.DIVIDES_KEYS, Trait.SUMMARIZES_ROWS, Trait.HOLDS_VALUES);
    if (!ordered) {
      traits.addAll(salt.reads());
    }
    if (roundsAWholeTotal || (ties != Ties.BY_VALUE && rowsBefore + rowsAfter > 0)) {
      traits.add(Trait.READS_POSITION);
    }
    return traits;
  }

  @Override
  public Run open(Context task, OutputCollector<HiveKey, BytesWritable> next) throws HiveException {
    return new Cutting(task, next);
  }

  private final class Cutting implements Run {
    private final Context task;
    private final MarkedRows out;
    private final Totals totals;
    private final Arguments movingArguments;
    private final HashIndex hot =
        new HashIndex(Arrays.stream(partitions).mapToInt(ranges -> ranges.route.hash).toArray());
    private final @Nullable PartitionCutter[] cutters = new PartitionCutter[partitions.length];
    private long rowsSpread;

    Cutting(Context task, OutputCollector<HiveKey, BytesWritable> next) throws HiveException {
      this.task = task;
      this.out = new MarkedRows(ties, source, task.taskIndex(), next);
      this.totals = new Totals(RangeRouter.this, task.settings());
      this.movingArguments = new Arguments(moving, RangeRouter.this, task.settings());
    }

    @Override
    public void collect(HiveKey plainKey, BytesWritable row) throws IOException {
      HiveKey stamped = out.stamped(plainKey);
      int found = hot.indexOf(stamped.hashCode());
      if (found == HashIndex.ABSENT || !KeyTable.startsWith(stamped, partitions[found].partition)) {
        out.send(stamped.hashCode(), MarkedRows.COLD, stamped, row);
        return;
      }
      try {
        PartitionCutter cutter = cutters[found];
        if (cutter == null) {
          cutter =
              new PartitionCutter(
                  found, RangeRouter.this, out, totals, movingArguments, task.taskIndex());
          cutters[found] = cutter;
        }
        cutter.send(stamped, row);
        rowsSpread++;
      } catch (HiveException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void finish() throws IOException, HiveException {
      List<Merger> mergers = new ArrayList<>();
      for (PrefixAggregate function : carried) {
        mergers.add(function.merger());
      }
      for (PartitionCutter cutter : cutters) {
        if (cutter != null) {
          cutter.sendTheRest(mergers);
        }
      }
      task.count("ROWS_SPREAD", rowsSpread);
    }
  }
}
