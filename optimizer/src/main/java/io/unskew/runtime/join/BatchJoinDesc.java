package io.unskew.runtime.join;

import static java.util.stream.Collectors.toList;

import io.unskew.hive.JoinKind;
import io.unskew.runtime.ExplainedDesc;
import io.unskew.runtime.KeyFormat;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatchCtx;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** What a {@link BatchJoin} joins, and the shape of the rows that it emits. */
@SuppressWarnings("NullAway.Init") // A bean, as Hive's descriptors are.
public abstract class BatchJoinDesc extends ExplainedDesc {
  private static final long serialVersionUID = 1L;

  public JoinKind kind;

  /** The heap that the dimension's rows may take. */
  public long maxBytes;

  /**
   * Where a key has several matches, so many of its rows meet one match before they meet the next.
   */
  public int rowsOfATurn = 1;

  /** Whether the order of a key's joined rows decides how well a table compresses. */
  public boolean keepsOrderOfMatches;

  public KeyFormat key;
  public TypeInfo[] bigValueTypes;
  public TypeInfo[] dimensionValueTypes;

  /** The columns of a {@link JoinedBatch} that the operators below read. */
  public int[] usedColumns;

  public VectorizedRowBatchCtx batchContext;
  public boolean vectorized;

  /** The types of the columns of a {@link JoinedBatch}. */
  public final List<TypeInfo> columnTypes() {
    return Stream.of(key.types, bigValueTypes, key.types, dimensionValueTypes)
        .flatMap(Arrays::stream)
        .collect(toList());
  }

  public static String columnName(int column) {
    return "c" + column;
  }

  @Explain(
      displayName = "Execution mode",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public final String getExecutionMode() {
    return vectorized ? "vectorized" : "row";
  }
}
