package io.unskew.remedy.bypass.task;

import io.unskew.exec.hashjoin.BatchJoinDesc;
import io.unskew.exec.hashjoin.Shortcut;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.jspecify.annotations.Nullable;

/** Where a {@link HotKeyJoin} gets its rows, and how it names its files. */
@Explain(
    displayName = "Hot Key Join",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
    vectorization = Vectorization.OPERATOR_PATH)
public final class HotKeyJoinDesc extends BatchJoinDesc {
  private static final long serialVersionUID = 1L;

  /** The vertex that broadcasts the build side's hot rows; none if only NULL is hot. */
  public @Nullable String broadcastFrom;

  public @Nullable Shortcut shortcut;
  public int hottestHash;

  /**
   * Added to the task's index in file names, which the join's reducers would otherwise share; 0 if
   * no file is written.
   */
  public int taskIndexOffset;
}
