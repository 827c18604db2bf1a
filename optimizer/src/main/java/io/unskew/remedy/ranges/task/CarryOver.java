package io.unskew.remedy.ranges.task;

import static java.util.Objects.requireNonNull;

import io.unskew.exec.AddedOperator;
import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.TezTaskIo;
import io.unskew.exec.rows.RowCodec;
import io.unskew.hive.TaskInternals;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.jspecify.annotations.Nullable;

/**
 * Follows Hive's window in a reducer that gets ranges of hot partitions. It drops the neighbours
 * that the window had to look at, and carries the other ranges' totals over into each row.
 *
 * <p>A window emits one row for each that it gets, in the same order. So this operator knows each
 * row's mark by counting.
 */
@SuppressWarnings("NullAway.Init") // Hive calls initializeOp.
public final class CarryOver extends AddedOperator<CarryOver.Desc> implements RangeReader.Listener {
  private static final long serialVersionUID = 1L;

  private transient RowCodec codec;
  private transient List<Merger> mergers;
  private transient List<Merger> finishers;
  private transient WindowOutput output;
  private transient Map<Integer, Object[]> totalsByPartition;
  private transient Map<Integer, List<BytesWritable>> unmergedTotals;
  private transient Deque<Stretch> awaited;
  private transient IntWritable[] numbers;

  /** Rows in a row that have one mark. */
  private static final class Stretch {
    final int mark;
    Object @Nullable [] totals;
    long rows;

    Stretch(int mark) {
      this.mark = mark;
    }
  }

  CarryOver() {}

  public CarryOver(Operator<?> window, Desc desc) {
    super("CARRY", window, desc);
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    codec = PrefixAggregate.codecOf(conf.carried);
    mergers = new ArrayList<>();
    finishers = new ArrayList<>();
    for (PrefixAggregate function : conf.carried) {
      mergers.add(function.merger());
      finishers.add(function.finisher());
    }
    totalsByPartition = new HashMap<>();
    unmergedTotals = new HashMap<>();
    awaited = new ArrayDeque<>();
    numbers =
        Stream.generate(IntWritable::new).limit(conf.carried.length).toArray(IntWritable[]::new);
    if (inputObjInspectors[0] instanceof StructObjectInspector) {
      output =
          conf.batchColumns == null
              ? new WindowOutput.OfRows(conf.carried, (StructObjectInspector) inputObjInspectors[0])
              : new WindowOutput.OfBatches(conf.carried, conf.batchColumns);
      TezTaskIo.wrapReader(records -> RangeReader.around(records, this));
    }
  }

  @Override
  protected void processMadeUpRows() {
    TaskInternals.rehearseWrapping();
  }

  @Override
  public void totals(int partition, BytesWritable ofOneTask) {
    unmergedTotals
        .computeIfAbsent(partition, first -> new ArrayList<>())
        .add(new BytesWritable(ofOneTask.copyBytes()));
  }

  /**
   * A floating-point sum rounds by the order of its terms, and every range must come to the same
   * total. So the tasks' totals are merged in the order of their bytes, not of their arrival.
   */
  private Object @Nullable [] totalsOf(int partition) throws HiveException {
    List<BytesWritable> ofTasks =
        unmergedTotals.isEmpty() ? null : unmergedTotals.remove(partition);
    if (ofTasks != null) {
      Collections.sort(ofTasks);
      for (BytesWritable ofOneTask : ofTasks) {
        Object[] more = codec.read(ofOneTask.getBytes(), 0, ofOneTask.getLength());
        Object[] sum = totalsByPartition.putIfAbsent(partition, more);
        for (int i = 0; sum != null && i < sum.length; i++) {
          sum[i] = mergers.get(i).mergeToKeep(sum[i], more[i]);
        }
      }
    }
    return totalsByPartition.get(partition);
  }

  @Override
  public void row(int mark) {
    if (awaited.isEmpty() || awaited.getLast().mark != mark) {
      awaited.add(new Stretch(mark));
    }
    awaited.getLast().rows++;
  }

  @Override
  public void process(Object rows, int tag) throws HiveException {
    int size = output.take(rows);
    if (size == 0) {
      return;
    }
    while (awaited.getFirst().rows == 0) {
      awaited.remove();
    }
    Stretch stretch = awaited.getFirst();
    stretch.rows -= size;
    if (stretch.rows < 0) {
      throw new HiveException(
          "Unskew: this Hive's window put rows of different keys into one batch");
    }
    if (!MarkedRows.isNeighbour(stretch.mark)) {
      if (stretch.totals == null && stretch.mark != MarkedRows.COLD && conf.carried.length > 0) {
        stretch.totals = totalsOf(MarkedRows.partitionOf(stretch.mark));
      }
      Object[] totals = stretch.totals;
      for (int i = 0; totals != null && i < totals.length; i++) {
        carry(i, totals[i]);
      }
      handOn(totals == null ? rows : output.changed(), conf.batchColumns != null);
    }
  }

  /**
   * To all children. Each may change which rows of a batch are selected, so that is put back for
   * the next.
   */
  private void handOn(Object rows, boolean isABatch) throws HiveException {
    if (!isABatch) {
      forward(rows, outputObjInspector);
      return;
    }
    VectorizedRowBatch batch = (VectorizedRowBatch) rows;
    int size = batch.size;
    boolean selectedInUse = batch.selectedInUse;
    int[] selected =
        selectedInUse && childOperatorsArray.length > 1
            ? Arrays.copyOf(batch.selected, size)
            : null;
    for (int child = 0; child < childOperatorsArray.length; child++) {
      batch.size = size;
      batch.selectedInUse = selectedInUse;
      if (selected != null) {
        System.arraycopy(selected, 0, batch.selected, 0, size);
      }
      if (!childOperatorsArray[child].getDone()) {
        childOperatorsArray[child].process(batch, childOperatorsTag[child]);
      }
    }
  }

  private void carry(int function, @Nullable Object total) throws HiveException {
    PrefixAggregate.Kind kind = conf.carried[function].kind;
    for (int row = 0; row < output.valuesOf(function); row++) {
      Object own = kind == PrefixAggregate.Kind.WHOLE ? null : output.get(function, row);
      if (kind == PrefixAggregate.Kind.NUMBER) {
        numbers[function].set(
            ((IntWritable) requireNonNull(own)).get()
                + (int) ((LongWritable) requireNonNull(total)).get());
        output.set(function, row, numbers[function]);
      } else {
        output.set(function, row, finishers.get(function).merge(total, own));
      }
    }
  }

  /** The functions that other ranges contribute to. */
  @Explain(
      displayName = "Carry Over",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final PrefixAggregate[] carried;
    private final int @Nullable [] batchColumns;

    /** {@code batchColumns} says where a vectorized window puts each function's value. */
    public Desc(PrefixAggregate[] carried, int @Nullable [] batchColumns) {
      this.carried = carried;
      this.batchColumns = batchColumns;

      explain("completed with what the other ranges of their partition hold");
    }
  }
}
