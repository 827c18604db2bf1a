package io.unskew.exec.vectortail;

import static java.util.stream.Collectors.joining;

import io.unskew.exec.AddedOperator;
import io.unskew.exec.ExplainedDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluator;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.io.ShortWritable;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/**
 * Fills columns of a batch with Hive's row-mode code, for the expressions whose vectorized code
 * gives other values. Each expression is evaluated whole, so a CASE or an AND still skips the
 * arguments that would fail.
 */
@SuppressWarnings("NullAway.Init") // Hive calls initializeOp.
public final class RowByRow extends AddedOperator<RowByRow.Desc> {
  private static final long serialVersionUID = 1L;

  private transient List<Column> columns;

  RowByRow() {}

  public RowByRow(Operator<?> parent, Desc desc) {
    super("COMPUTE", parent, desc);
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    columns = new ArrayList<>();
    for (int i = 0; i < conf.expressions.size(); i++) {
      columns.add(
          new Column(conf.expressions.get(i), conf.arguments.get(i), conf.results.places[i], task));
    }
  }

  @Override
  public void process(Object rows, int tag) throws HiveException {
    VectorizedRowBatch batch = (VectorizedRowBatch) rows;
    if (batch.size > 0) {
      for (Column column : columns) {
        column.fill(batch);
      }
      childOperatorsArray[0].process(batch, 0);
    }
  }

  private static final class Column {
    private final BatchRow arguments;
    private final ExprNodeEvaluator<?> evaluator;
    private final PrimitiveObjectInspector inspector;
    private final int place;

    Column(ExprNodeDesc expression, BatchColumns columns, int place, Configuration task)
        throws HiveException {
      this.arguments = new BatchRow(columns);
      this.evaluator = ExprNodeEvaluatorFactory.get(expression, task);
      this.inspector = (PrimitiveObjectInspector) evaluator.initialize(arguments.inspector());
      this.place = place;
    }

    void fill(VectorizedRowBatch batch) throws HiveException {
      ColumnVector vector = batch.cols[place];
      ColumnVectors.clear(vector);
      arguments.start(batch);
      if (arguments.repeats()) {
        compute(vector, 0);
        ColumnVectors.repeatFirstRow(vector);
        return;
      }
      for (int i = 0; i < batch.size; i++) {
        compute(vector, batch.selectedInUse ? batch.selected[i] : i);
      }
    }

    private void compute(ColumnVector vector, int row) throws HiveException {
      Object result = evaluator.evaluate(arguments.at(row));
      // The inspector turns a decimal that does not fit its type into NULL.
      Object value = result == null ? null : inspector.getPrimitiveWritableObject(result);
      if (value == null) {
        ColumnVectors.setNull(vector, row);
      } else if (vector instanceof LongColumnVector) {
        ((LongColumnVector) vector).vector[row] = whole(value);
      } else if (vector instanceof DoubleColumnVector) {
        ((DoubleColumnVector) vector).vector[row] =
            PrimitiveObjectInspectorUtils.getDouble(result, inspector);
      } else if (vector instanceof DecimalColumnVector) {
        ((DecimalColumnVector) vector).set(row, (HiveDecimalWritable) value);
      } else {
        Text text =
            value instanceof Text ? (Text) value : ((HiveVarcharWritable) value).getTextValue();
        ((BytesColumnVector) vector).setVal(row, text.getBytes(), 0, text.getLength());
      }
    }

    private long whole(Object value) {
      switch (inspector.getPrimitiveCategory()) {
        case BOOLEAN:
          return ((BooleanWritable) value).get() ? 1 : 0;
        case BYTE:
          return ((ByteWritable) value).get();
        case SHORT:
          return ((ShortWritable) value).get();
        case INT:
          return ((IntWritable) value).get();
        case DATE:
          return ((DateWritableV2) value).getDays();
        default:
          return ((LongWritable) value).get();
      }
    }
  }

  /** For each expression, the columns that it reads and the one that it fills. */
  @Explain(
      displayName = "Row-Mode Expressions",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final List<ExprNodeDesc> expressions;
    private final List<BatchColumns> arguments;
    private final BatchColumns results;

    public Desc(
        List<ExprNodeDesc> expressions, List<BatchColumns> arguments, BatchColumns results) {
      this.expressions = new ArrayList<>(expressions);
      this.arguments = new ArrayList<>(arguments);
      this.results = results;
      explain(
          IntStream.range(0, expressions.size())
              .mapToObj(i -> results.names[i] + " = " + expressions.get(i).getExprString())
              .collect(joining(", ")));
    }
  }
}
