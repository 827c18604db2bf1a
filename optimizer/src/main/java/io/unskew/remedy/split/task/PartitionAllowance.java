package io.unskew.remedy.split.task;

import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.PassingOperator;
import java.io.IOException;
import java.util.OptionalInt;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;

/**
 * Stands before a watched join's file sink. A split may give one task the rows of several of
 * Hive's, and so their dynamic partitions. Only then does this raise Hive's limit for a task, so a
 * statement that is not split stops where stock Hive stops it.
 */
public final class PartitionAllowance extends PassingOperator<PartitionAllowance.Desc> {
  private static final long serialVersionUID = 1L;

  PartitionAllowance() {}

  public PartitionAllowance(Operator<?> fileSink, Path note) {
    super("ALLOW", fileSink, new Desc(note));
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    // A rehearsal has no sink.
    for (Operator<?> sink : getChildOperators()) {
      try {
        new SplitDecisionFile(new Path(conf.note), task)
            .split()
            .map(split -> split.partitionLimit)
            .orElse(OptionalInt.empty())
            .ifPresent(((FileSinkDesc) sink.getConf()).getDynPartCtx()::setMaxPartitionsPerNode);
      } catch (IOException e) {
        throw new HiveException(e);
      }
    }
  }

  /** Where the vertex manager leaves its decision. */
  @Explain(
      displayName = "Partition Allowance",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final String note;

    private Desc(Path note) {
      this.note = note.toString();
      explain(
          "unchanged; hive.exec.max.dynamic.partitions.pernode is raised only if a split merges tasks");
    }
  }
}
