package io.unskew.exec.hashjoin;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.hive.JoinKind;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatchCtx;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/** What a {@link BatchJoin} joins, and the shape of the rows that it emits. */
@SuppressWarnings("NullAway.Init") // A bean, as Hive's descriptors are.
public abstract class BatchJoinDesc extends ExplainedDesc {
  private static final long serialVersionUID = 1L;

  public JoinKind kind;

  /** The heap that the build side's rows may take. */
  public long maxBytes;

  /**
   * Where a key has several matches, so many of its rows meet one match before they meet the next.
   */
  public int rowsOfATurn = 1;

  /** Whether the order of a key's joined rows decides how well a table compresses. */
  public boolean keepsOrderOfMatches;

  public KeyFormat key;

  /** Hive's join, which says what the joined rows hold and what ON asks of them. */
  public JoinDesc original;

  public byte streamedPosition;
  public TableDesc keyTable;
  public TableDesc streamedValueTable;
  public TableDesc buildValueTable;

  /** Whether ON has further conditions that no filter in the tail tests. */
  public boolean testsConditions;

  /** The columns of a {@link JoinedBatch} that the operators below read. */
  public int[] usedColumns;

  /** None if the tail runs row by row. */
  public @Nullable VectorizedRowBatchCtx batchContext;

  public final boolean isVectorized() {
    return batchContext != null;
  }

  final TypeInfo[] streamedValueTypes() {
    return KeyFormat.typesOf(streamedValueTable);
  }

  final TypeInfo[] buildValueTypes() {
    return KeyFormat.typesOf(buildValueTable);
  }

  /** The types of the columns of a {@link JoinedBatch}. */
  public final List<TypeInfo> columnTypes() {
    return Stream.of(key.types, streamedValueTypes(), key.types, buildValueTypes())
        .flatMap(Arrays::stream)
        .collect(toList());
  }

  final List<String> outputNames() {
    return original.getOutputColumnNames();
  }

  /** The conditions on a joined row. */
  public final List<ExprNodeDesc> residuals() {
    return original.getResidualFilterExprs() == null
        ? emptyList()
        : original.getResidualFilterExprs();
  }

  final List<ExprNodeDesc> filtersOfTheStreamedSide() {
    return original.getFilters() == null
        ? emptyList()
        : original.getFilters().getOrDefault(streamedPosition, emptyList());
  }

  public static String columnName(int column) {
    return "c" + column;
  }

  @Explain(
      displayName = "Execution mode",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public final String getExecutionMode() {
    return isVectorized() ? "vectorized" : "row";
  }
}
