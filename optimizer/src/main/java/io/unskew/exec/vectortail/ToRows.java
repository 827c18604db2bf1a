package io.unskew.exec.vectortail;

import io.unskew.exec.AddedOperator;
import io.unskew.exec.ExplainedDesc;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;

/** Ends the vectorized part of a join's tail, and feeds Hive's row-mode operators. */
@SuppressWarnings("NullAway.Init") // Hive calls initializeOp.
public final class ToRows extends AddedOperator<ToRows.Desc> {
  private static final long serialVersionUID = 1L;

  private transient BatchRow row;

  ToRows() {}

  /**
   * A user's function may rely on getting objects of its own, as it does after Hive's join; {@code
   * copies} gives it those.
   */
  public ToRows(Operator<?> parent, BatchColumns columns, boolean copies) {
    super("ROWS", parent, new Desc(columns, copies));
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    row = new BatchRow(conf.columns);
    outputObjInspector = row.inspector();
  }

  @Override
  public void process(Object rows, int tag) throws HiveException {
    VectorizedRowBatch batch = (VectorizedRowBatch) rows;
    if (batch.size > 0) {
      row.start(batch);
    }
    for (int i = 0; i < batch.size; i++) {
      Object values = row.at(batch.selectedInUse ? batch.selected[i] : i);
      forward(
          conf.copies
              ? ObjectInspectorUtils.copyToStandardObject(values, outputObjInspector)
              : values,
          outputObjInspector);
    }
  }

  @Override
  protected void processMadeUpRows() throws HiveException {
    process(conf.columns.rowOfNulls(), 0);
  }

  /** The columns of its rows. */
  @Explain(
      displayName = "Batches To Rows",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final BatchColumns columns;
    private final boolean copies;

    Desc(BatchColumns columns, boolean copies) {
      this.columns = columns;
      this.copies = copies;
      explain("one at a time from here on");
    }
  }
}
