package io.unskew.exec.hashjoin;

import static java.util.Objects.requireNonNull;

import io.unskew.exec.AddedOperator;
import io.unskew.exec.TezTaskIo;
import io.unskew.exec.rows.RowsByKey;
import io.unskew.exec.rows.StoredRow;
import io.unskew.hive.Wiring;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.HashTableDummyOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BytesWritable;
import org.jspecify.annotations.Nullable;

/** Joins rows as a reduce sink serialized them, and hands on batches, or rows where it must. */
@SuppressWarnings("NullAway.Init") // Hive calls initializeOp.
public abstract class BatchJoin<D extends BatchJoinDesc> extends AddedOperator<D>
    implements HybridJoin.Output {
  private static final long serialVersionUID = 1L;

  /** A row-mode tail gives a sign of life after so many rows. */
  private static final int ROWS_OF_A_HEARTBEAT = 1024;

  private transient JoinedRows joined;
  private transient MatchByMatch turns;
  private transient @Nullable Conditions conditions;

  protected BatchJoin() {}

  protected BatchJoin(String kind, Operator<?> beside, D desc) {
    super(kind, beside, desc);
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    conditions = conf.testsConditions ? new Conditions(conf, task) : null;
    if (conf.isVectorized()) {
      try {
        joined = new Batches(conf, this::emit);
      } catch (IOException e) {
        throw new HiveException(e);
      }
    } else {
      PairReader pairs = new PairReader(conf, column -> true, task);
      joined = new Rows(pairs);
      outputObjInspector = pairs.inspector();
    }
    turns = new MatchByMatch(conf.rowsOfATurn, joined::add);
  }

  @Override
  protected final void initializeChildren(Configuration task) throws HiveException {
    Configuration ofTheTail = settingsOfTheTail(task);
    // A map join starts with the settings of the last of its parents to start.
    for (HashTableDummyOperator smallSide : Wiring.smallSidesBelow(this)) {
      smallSide.initialize(task, null);
    }
    super.initializeChildren(ofTheTail);
  }

  /** A copy takes a millisecond or two, which a small task would feel. */
  protected abstract Configuration settingsOfTheTail(Configuration task);

  @Override
  public final boolean matched(StoredRow match, BytesWritable value, boolean matchedBefore)
      throws IOException {
    if (matchedBefore && !conf.kind.emitsEachMatch()) {
      return true;
    }
    if (conditions != null) {
      return joinWhere(conditions, match, value);
    }
    if (!conf.kind.emitsEachMatch()) {
      if (conf.kind.keepsMatchedRows()) {
        joined.add(match, value);
      }
    } else if (conf.rowsOfATurn > 1 && match.hasNext()) {
      turns.add(match, value);
    } else {
      joined.addEach(match, value);
    }
    return true;
  }

  private boolean joinWhere(Conditions further, StoredRow match, BytesWritable value)
      throws IOException {
    try {
      boolean any = false;
      for (boolean more = further.admit(match, value); more; ) {
        if (further.holdFor(match, value)) {
          any = true;
          if (conf.kind.keepsMatchedRows()) {
            joined.add(match, value);
          }
        }
        more = (!any || conf.kind.emitsEachMatch()) && match.advance();
      }
      return any;
    } catch (HiveException e) {
      throw new IOException(e);
    }
  }

  @Override
  public final void unmatched(BytesWritable key, BytesWritable value) throws IOException {
    if (conf.kind.keepsUnmatchedRows()) {
      joined.addUnmatched(key, value);
    }
  }

  /** Tez and Hive look at a task only between input rows, and a spill is joined after the last. */
  @Override
  public final void stillWorking() throws IOException {
    if (childOperatorsArray.length > 0) { // A rehearsal has no tail, and no task.
      TezTaskIo.task().notifyProgress();
    }
    if (abortOp.get()) {
      throw new InterruptedIOException("The task was aborted");
    }
  }

  protected final void emit(VectorizedRowBatch batch) throws IOException {
    stillWorking();
    runTimeNumRows += batch.size;
    try {
      if (batch.size > 0 && childOperatorsArray.length > 0) {
        childOperatorsArray[0].process(batch, 0);
      }
    } catch (HiveException e) {
      throw new IOException(e);
    }
  }

  /** Hands joined rows to a row-mode tail. */
  private final class Rows implements JoinedRows {
    private final PairReader pairs;

    Rows(PairReader pairs) {
      this.pairs = pairs;
    }

    @Override
    public void add(StoredRow match, BytesWritable value) throws IOException {
      try {
        emit(pairs.read(match, value));
      } catch (HiveException e) {
        throw new IOException(e);
      }
    }

    @Override
    public void addUnmatched(BytesWritable key, BytesWritable value) throws IOException {
      try {
        emit(pairs.readUnmatched(key, value));
      } catch (HiveException e) {
        throw new IOException(e);
      }
    }

    private void emit(Object[] row) throws HiveException, IOException {
      if (runTimeNumRows % ROWS_OF_A_HEARTBEAT == 0) {
        stillWorking();
      }
      forward(row, outputObjInspector);
    }

    @Override
    public void flush() {}
  }

  /** Joins a row of NULLs. */
  @Override
  protected final void processMadeUpRows() throws IOException {
    BytesWritable key = new BytesWritable(conf.key.allNull());
    RowsByKey rows = new RowsByKey();
    rows.add(key, nullValue(conf.buildValueTypes()));
    joined.add(requireNonNull(rows.find(key)), nullValue(conf.streamedValueTypes()));
    joined.flush();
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
        joined.flush();
      }
    } catch (IOException e) {
      throw new HiveException(e);
    }
  }
}
