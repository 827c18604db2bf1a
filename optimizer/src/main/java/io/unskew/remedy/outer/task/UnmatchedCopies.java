package io.unskew.remedy.outer.task;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.unskew.exec.AddedOperator;
import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.InputEnd;
import io.unskew.exec.TezTaskIo;
import io.unskew.exec.rows.KeySorter;
import io.unskew.exec.rows.RowCodec;
import io.unskew.exec.rows.RowFile;
import io.unskew.exec.rows.RowTaker;
import io.unskew.remedy.salt.task.CopyMarks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.tez.runtime.api.ProcessorContext;
import org.jspecify.annotations.Nullable;

/**
 * Follows an outer join whose kept side was copied to several reducers. A copy without a match here
 * may have one elsewhere. So it is held back and noted on a {@link CommitLog}, and the last reducer
 * emits the rows that had a match nowhere.
 */
@SuppressWarnings("NullAway.Init") // Hive calls initializeOp.
public final class UnmatchedCopies extends AddedOperator<UnmatchedCopies.Desc> {
  private static final long serialVersionUID = 1L;

  private transient StructObjectInspector input;
  private transient StructField[] fields;
  private transient Object[] output;
  private transient RowCodec codec;
  private transient InputEnd inputEnd;
  private transient @Nullable RowFile held;

  UnmatchedCopies() {}

  public UnmatchedCopies(Operator<?> join, Desc desc) {
    super("UNMATCHED", join, desc);
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    if (inputObjInspectors[0] instanceof StructObjectInspector) {
      input = (StructObjectInspector) inputObjInspectors[0];
      fields = conf.columns.stream().map(input::getStructFieldRef).toArray(StructField[]::new);
      List<ObjectInspector> inspectors =
          Arrays.stream(fields).map(StructField::getFieldObjectInspector).collect(toList());
      outputObjInspector =
          ObjectInspectorFactory.getStandardStructObjectInspector(
              conf.columns.subList(0, conf.ownColumns), inspectors.subList(0, conf.ownColumns));
      output = new Object[conf.ownColumns];
      codec = new RowCodec(inspectors);
      inputEnd = InputEnd.watch();
      held = new RowFile(TezTaskIo.disks());
    }
  }

  @Override
  public void process(Object row, int tag) throws HiveException {
    if (isUnmatchedCopy(row, 0) || isUnmatchedCopy(row, 1)) {
      try {
        requireNonNull(held)
            .add(
                codec.write(
                    Arrays.stream(fields)
                        .map(field -> input.getStructFieldData(row, field))
                        .toArray()),
                new BytesWritable(),
                false);
      } catch (IOException e) {
        throw new HiveException(e);
      }
    } else {
      for (int column = 0; column < output.length; column++) {
        output[column] = input.getStructFieldData(row, fields[column]);
      }
      forward(output, outputObjInspector);
    }
  }

  /**
   * Each side's mark is 0 for a row that is no copy, and NULL only where the join had no row of
   * that side.
   */
  private boolean isUnmatchedCopy(Object row, int side) {
    return input.getStructFieldData(row, fields[conf.ownColumns + 2 + 1 - side]) == null
        && input.getStructFieldData(row, fields[conf.ownColumns + side]) != null;
  }

  @Override
  protected void closeOp(boolean abort) throws HiveException {
    try (RowFile rows = held) {
      held = null;
      if (rows != null && !abort) {
        inputEnd.check();
        settle(rows);
      }
    } catch (IOException e) {
      throw new HiveException(e);
    }
  }

  private void settle(RowFile rows) throws IOException {
    ProcessorContext task = TezTaskIo.task();
    try (KeySorter all = TezTaskIo.newSorter(Long.MAX_VALUE)) {
      if (new CommitLog(
              new Path(conf.folder),
              getConfiguration(),
              task.getTaskIndex(),
              task.getVertexParallelism(),
              conf.maxBytes,
              task::notifyProgress)
          .sign(rows, all)) {
        Reports reports = new Reports();
        all.sorted().drainInto(reports);
        reports.emit();
      }
    }
  }

  /** Counts how often each task has reported one row after another. */
  private final class Reports implements RowTaker {
    private final BytesWritable row = new BytesWritable();
    private final Map<BytesWritable, Long> byTask = new HashMap<>();

    @Override
    public void take(BytesWritable reported, BytesWritable task) throws IOException {
      if (!row.equals(reported)) {
        emit();
        row.set(reported);
      }
      byTask.merge(new BytesWritable(task.copyBytes()), 1L, Long::sum);
    }

    void emit() throws IOException {
      if (byTask.isEmpty()) {
        return;
      }
      Object[] columns = codec.read(row.copyBytes(), 0, row.getLength());
      Object mark =
          columns[conf.ownColumns] == null
              ? columns[conf.ownColumns + 1]
              : columns[conf.ownColumns];
      long times =
          byTask.size() == CopyMarks.copiesIn(((LongWritable) mark).get())
              ? Collections.min(byTask.values())
              : 0;
      byTask.clear();
      try {
        for (int column = 0; column < output.length; column++) {
          output[column] = columns[column];
        }
        for (; times > 0; times--) {
          forward(output, outputObjInspector);
        }
      } catch (HiveException e) {
        throw new IOException(e);
      }
    }
  }

  /** The join's columns, with those that were added for this operator. */
  @Explain(
      displayName = "Unmatched Copies",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final ArrayList<String> columns;
    private final int ownColumns;
    private final String folder;
    private final long maxBytes;

    /**
     * {@code added} names the two sides' marks, then a column of each side that is never NULL, then
     * the keys.
     */
    public Desc(List<String> own, List<String> added, Path scratch, long maxBytes) {
      this.maxBytes = maxBytes;
      this.columns = new ArrayList<>(own);
      this.columns.addAll(added);
      this.ownColumns = own.size();
      this.folder = new Path(scratch, "unskew-unmatched-" + UUID.randomUUID()).toString();
      explain("a copy without a match is emitted once, and only if no reducer matched it");
    }
  }
}
