package io.unskew.task;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.tez.KeyValuesAdapter;
import org.apache.hadoop.hive.ql.exec.tez.KeyValuesFromKeyValue;
import org.apache.hadoop.hive.ql.exec.tez.KeyValuesFromKeyValues;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.io.BytesWritable;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.api.Reader;
import org.apache.tez.runtime.library.api.KeyValueReader;
import org.apache.tez.runtime.library.api.KeyValuesReader;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of a reducer's merge join, so that the rows need not be sorted. Hive sends it the
 * big side's rows through {@link RawSerDe}; the dimension it reads by itself.
 */
public final class HashJoin extends BatchJoin<HashJoin.Desc> {
  private static final long serialVersionUID = 1L;

  /** Tez gives 70% of the heap to its buffers, and a partial aggregation may follow the join. */
  private static final int PARTS_OF_THE_HEAP = 8;

  private transient @Nullable HybridJoin hybrid;

  HashJoin() {}

  public HashJoin(Operator<?> beside, Desc desc) {
    super("HASHJOIN", beside, desc);
  }

  @Override
  public String getName() {
    return "HASHJOIN";
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    hybrid = null;
  }

  @Override
  public void process(Object row, int tag) throws HiveException {
    List<?> keyAndValue = (List<?>) row;
    try {
      if (hybrid == null) {
        hybrid = newJoin(tez().getTezProcessorContext());
        readDimension(hybrid);
      }
      hybrid.join((BytesWritable) keyAndValue.get(0), (BytesWritable) keyAndValue.get(1));
    } catch (IOException e) {
      throw new HiveException(e);
    }
  }

  private HybridJoin newJoin(ProcessorContext task) {
    return new HybridJoin(
        Math.min(conf.maxBytes, task.getTotalMemoryAvailableToTask() / PARTS_OF_THE_HEAP),
        conf.kind.emitsEachMatch(),
        Arrays.stream(task.getWorkDirs()).map(Paths::get).toArray(Path[]::new),
        this);
  }

  private void readDimension(HybridJoin join) throws IOException {
    Reader reader = rowsFrom(conf.dimensionFrom);
    KeyValuesAdapter groups =
        reader instanceof KeyValueReader
            ? new KeyValuesFromKeyValue((KeyValueReader) reader)
            : new KeyValuesFromKeyValues((KeyValuesReader) reader);
    KeyFormat.MatchTest matchTest = conf.key.matchTest();
    while (groups.next()) {
      BytesWritable key = (BytesWritable) groups.getCurrentKey();
      if (matchTest.canMatch(key.getBytes(), key.getLength())) {
        for (Object value : groups.getCurrentValues()) {
          join.addDimensionRow(key, (BytesWritable) value);
        }
      }
    }
  }

  /** Unsorted rows form no groups, and the operators below need not hear of each change of key. */
  @Override
  public void startGroup() {}

  @Override
  public void endGroup() {}

  @Override
  protected void closeOp(boolean abort) throws HiveException {
    try (HybridJoin join = hybrid) {
      // A container keeps its operators for its next task.
      hybrid = null;
      if (join != null && !abort) {
        join.joinSpilledRows();
        count("ROWS_SPILLED", join.rowsSpilled());
      }
    } catch (IOException e) {
      throw new HiveException(e);
    }
    super.closeOp(abort);
  }

  /** Where the dimension comes from. */
  @Explain(
      displayName = "Spilling Hash Join",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED})
  public static final class Desc extends BatchJoinDesc {
    private static final long serialVersionUID = 1L;

    private final String dimensionFrom;

    public Desc(String dimensionFrom) {
      this.dimensionFrom = dimensionFrom;
    }
  }
}
