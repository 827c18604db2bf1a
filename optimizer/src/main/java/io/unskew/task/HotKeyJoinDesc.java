package io.unskew.task;

import static java.util.stream.Collectors.toList;

import io.unskew.plan.JoinKind;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatchCtx;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/** What a {@link HotKeyJoin} joins, and the shape of the rows that it emits. */
@Explain(
    displayName = "Hot Key Join",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED})
@SuppressWarnings("NullAway.Init") // A bean, as Hive's descriptors are.
public final class HotKeyJoinDesc extends ExplainedDesc {
  private static final long serialVersionUID = 1L;

  public JoinKind kind;

  /** The vertex that broadcasts the dimension's hot rows; none if only NULL is hot. */
  public @Nullable String broadcastFrom;

  public long maxBytes;

  public KeyFormat key;
  public TypeInfo[] bigValueTypes;
  public TypeInfo[] dimensionValueTypes;

  /** The columns of a {@link JoinedBatch} that the operators below read. */
  public int[] usedColumns;

  public VectorizedRowBatchCtx batchContext;
  public boolean vectorized;
  public @Nullable Shortcut shortcut;
  public int hottestHash;

  /**
   * Added to the task's index in file names, which the join's reducers would otherwise share; 0 if
   * no file is written.
   */
  public int taskIndexOffset;

  /** The types of the columns of a {@link JoinedBatch}. */
  public List<TypeInfo> columnTypes() {
    return Stream.of(key.types, bigValueTypes, key.types, dimensionValueTypes)
        .flatMap(Arrays::stream)
        .collect(toList());
  }

  public static String columnName(int column) {
    return "c" + column;
  }

  @Explain(
      displayName = "Execution mode",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED})
  public String getExecutionMode() {
    return vectorized ? "vectorized" : "row";
  }
}
