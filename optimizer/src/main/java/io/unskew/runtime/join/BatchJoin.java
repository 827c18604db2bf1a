package io.unskew.runtime.join;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveSettings;
import io.unskew.runtime.AddedOperator;
import io.unskew.runtime.RowsByKey;
import io.unskew.runtime.StoredRow;
import io.unskew.runtime.TezTaskIo;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorExtractRow;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.exec.vector.expressions.StringExpr;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.io.HiveBaseCharWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.jspecify.annotations.Nullable;

/** Joins rows as a reduce sink serialized them, and hands on batches, or rows where it must. */
@SuppressWarnings("NullAway.Init") // Hive calls initializeOp.
public abstract class BatchJoin<D extends BatchJoinDesc> extends AddedOperator<D>
    implements HybridJoin.Output {
  private static final long serialVersionUID = 1L;

  private transient JoinedBatch joined;
  private transient MatchByMatch turns;
  private transient @Nullable VectorExtractRow rowExtractor;

  protected BatchJoin() {}

  protected BatchJoin(String kind, Operator<?> beside, D desc) {
    super(kind, beside, desc);
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    joined = new JoinedBatch(conf);
    turns = new MatchByMatch(conf.rowsOfATurn, this::add);
    List<TypeInfo> types = conf.columnTypes();
    List<String> names =
        IntStream.range(0, types.size()).mapToObj(BatchJoinDesc::columnName).collect(toList());
    TypeInfo columns = TypeInfoFactory.getStructTypeInfo(names, types);
    outputObjInspector =
        TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(
            TypeInfoFactory.getStructTypeInfo(singletonList("key"), singletonList(columns)));
    if (!conf.vectorized) {
      rowExtractor = new VectorExtractRow();
      rowExtractor.init(
          Arrays.stream(conf.usedColumns).mapToObj(types::get).toArray(TypeInfo[]::new),
          conf.usedColumns);
    }
  }

  @Override
  protected final void initializeChildren(Configuration task) throws HiveException {
    JobConf ofTheTail = new JobConf(task);
    adaptForTheTail(ofTheTail);
    super.initializeChildren(ofTheTail);
  }

  protected void adaptForTheTail(JobConf task) {
    HiveSettings.neverGivingUp(task);
  }

  @Override
  public final void matched(StoredRow match, BytesWritable value) throws IOException {
    if (conf.rowsOfATurn > 1 && conf.kind.emitsEachMatch() && match.hasNext()) {
      turns.add(match, value);
    } else if (conf.kind.keepsMatchedRows()) {
      do {
        add(match, value);
      } while (conf.kind.emitsEachMatch() && match.advance());
    }
  }

  private void add(StoredRow match, BytesWritable value) throws IOException {
    joined.add(match, value);
    emitIfFull();
  }

  @Override
  public final void unmatched(BytesWritable key, BytesWritable value) throws IOException {
    if (conf.kind.keepsUnmatchedRows()) {
      joined.addUnmatched(key, value);
      emitIfFull();
    }
  }

  private void emitIfFull() throws IOException {
    if (joined.isFull()) {
      emit(joined);
    }
  }

  /** Tez and Hive look at a task only between input rows, and a spill is joined after the last. */
  @Override
  public final void stillWorking() throws IOException {
    TezTaskIo.task().notifyProgress();
    if (abortOp.get()) {
      throw new InterruptedIOException("The task was aborted");
    }
  }

  protected final void emit(JoinedBatch rows) throws IOException {
    stillWorking();
    VectorizedRowBatch batch = rows.finish();
    runTimeNumRows += batch.size;
    try {
      if (rowExtractor != null) {
        emitRows(batch, rowExtractor);
      } else if (batch.size > 0) {
        childOperatorsArray[0].process(batch, 0);
      }
    } catch (HiveException e) {
      throw new IOException(e);
    }
    rows.clear();
  }

  private void emitRows(VectorizedRowBatch batch, VectorExtractRow extractor) throws HiveException {
    Object[] columns = new Object[batch.numCols];
    Object[] row = {columns};
    Object[] used = new Object[conf.usedColumns.length];
    for (int index = 0; index < batch.size; index++) {
      extractor.extractRow(batch, index, used);
      for (int i = 0; i < used.length; i++) {
        columns[conf.usedColumns[i]] = used[i];
        if (used[i] instanceof HiveBaseCharWritable) {
          restoreBytes(
              (HiveBaseCharWritable) used[i],
              (BytesColumnVector) batch.cols[conf.usedColumns[i]],
              index);
        }
      }
      childOperatorsArray[0].process(row, 0);
    }
  }

  /**
   * Hive extracts these through a Java string, which loses the bytes that are not UTF-8. Its merge
   * join does so only to a CHAR that it has to pad.
   */
  private static void restoreBytes(
      HiveBaseCharWritable value, BytesColumnVector vector, int index) {
    int row = vector.isRepeating ? 0 : index;
    Text text = value.getTextValue();
    if (value instanceof HiveVarcharWritable
        || StringExpr.characterCount(vector.vector[row], vector.start[row], vector.length[row])
            == StringExpr.characterCount(text.getBytes(), 0, text.getLength())) {
      text.set(vector.vector[row], vector.start[row], vector.length[row]);
    }
  }

  /** Joins a row of NULLs. */
  @Override
  protected final void processMadeUpRows() throws IOException {
    BytesWritable key = new BytesWritable(conf.key.allNull());
    RowsByKey rows = new RowsByKey();
    rows.add(key, nullValue(conf.dimensionValueTypes));
    joined.add(requireNonNull(rows.find(key)), nullValue(conf.bigValueTypes));
    joined.finish();
  }

  /** In LazyBinary, one bit a column, and 0 for NULL. */
  private static BytesWritable nullValue(TypeInfo[] types) {
    return new BytesWritable(new byte[(types.length + 7) / 8]);
  }

  @Override
  protected void closeOp(boolean abort) throws HiveException {
    try {
      if (!abort && joined != null) {
        turns.flush();
        emit(joined);
      }
    } catch (IOException e) {
      throw new HiveException(e);
    }
  }
}
