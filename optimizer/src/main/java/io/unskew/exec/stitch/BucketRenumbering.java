package io.unskew.exec.stitch;

import static java.util.Objects.requireNonNull;

import io.unskew.exec.AddedOperator;
import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.TaskOrigins;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/**
 * Stands before a file sink that names each file after the bucket number in its rows. Two writers
 * of one bucket would give their files the same name, and Hive would keep only one. So the n-th
 * writer of an origin adds n times the number of buckets.
 */
public final class BucketRenumbering extends AddedOperator<BucketRenumbering.Desc> {
  private static final long serialVersionUID = 1L;

  private transient long offset;
  private transient @Nullable Renumbered rows;

  BucketRenumbering() {}

  public BucketRenumbering(Operator<?> fileSink, TaskOrigins origins) {
    super(
        "RENUMBER",
        fileSink,
        new Desc(((FileSinkDesc) fileSink.getConf()).getDynPartCtx().getNumBuckets(), origins));
  }

  public static boolean isNeededFor(FileSinkDesc sink) {
    return sink.getDpSortState() == FileSinkDesc.DPSortState.PARTITION_BUCKET_SORTED;
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    rows = new Renumbered();
    int writer = taskIndex(task);
    try {
      // A rehearsal has no sink, and no job whose decision it could read.
      offset =
          getChildOperators().isEmpty()
              ? 0
              : conf.buckets
                  * conf.origins
                      .read(task)
                      .map(
                          origins ->
                              Arrays.stream(origins, 0, writer)
                                  .filter(origin -> origin == origins[writer])
                                  .count())
                      .orElse(0L);
    } catch (IOException e) {
      throw new HiveException(e);
    }
  }

  @Override
  public void process(Object input, int tag) throws HiveException {
    if (offset == 0) {
      childOperatorsArray[0].process(input, 0);
    } else if (input instanceof VectorizedRowBatch) {
      requireNonNull(rows).sendBatch((VectorizedRowBatch) input);
    } else {
      requireNonNull(rows).sendRow(input);
    }
  }

  /**
   * The bucket number is the last column. Hive keeps the original for the next rows of its key, so
   * it is only set aside.
   */
  private final class Renumbered {
    private final Text hives = new Text();
    private final Text own = new Text();
    private final BytesColumnVector column = new BytesColumnVector();
    private byte[] number = {};

    private void renumber(byte[] bytes, int start, int length) {
      if (hives.compareTo(bytes, start, length) != 0) {
        hives.set(bytes, start, length);
        own.set(Long.toString(offset + Integer.parseInt(hives.toString())));
        number = own.copyBytes();
      }
    }

    void sendRow(Object input) throws HiveException {
      Object[] row = (Object[]) input;
      Text original = (Text) row[row.length - 1];
      renumber(original.getBytes(), 0, original.getLength());
      row[row.length - 1] = own;
      childOperatorsArray[0].process(row, 0);
      row[row.length - 1] = original;
    }

    void sendBatch(VectorizedRowBatch batch) throws HiveException {
      int place = batch.projectedColumns[batch.projectionSize - 1];
      BytesColumnVector original = (BytesColumnVector) batch.cols[place];
      column.ensureSize(original.vector.length, false);
      for (int i = 0; i < batch.size; i++) {
        int row = batch.selectedInUse ? batch.selected[i] : i;
        int from = original.isRepeating ? 0 : row;
        renumber(original.vector[from], original.start[from], original.length[from]);
        column.setRef(row, number, 0, number.length);
      }
      batch.cols[place] = column;
      childOperatorsArray[0].process(batch, 0);
      batch.cols[place] = original;
    }
  }

  /** How many buckets there are, and who else writes them. */
  @Explain(
      displayName = "Bucket Renumbering",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;
    private final int buckets;
    private final TaskOrigins origins;

    private Desc(int buckets, TaskOrigins origins) {
      this.buckets = buckets;
      this.origins = origins;
      explain("unchanged; each part of a bucket gets a file name of its own");
    }
  }
}
