package io.unskew.remedy.split;

import io.unskew.balance.SplitConstraints;
import io.unskew.exec.AddedOperator;
import io.unskew.exec.TaskOrigins;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.TezSettings;
import io.unskew.plan.Stage;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.split.task.PartitionAllowance;
import io.unskew.remedy.split.task.SplitDecisionFile;
import io.unskew.remedy.split.task.SplitManagerConfig;
import io.unskew.rewrite.VertexManager;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.tez.dag.api.VertexManagerPluginDescriptor;

/** A {@link SplitManager} as a part of a plan. */
final class Watch implements VertexManager {
  private final RuleContext context;
  private final SplitConstraints constraints;
  private final Path decision;

  Watch(RuleContext context, SplitConstraints constraints) {
    this.context = context;
    this.constraints = constraints;
    Stage stage = context.shuffle.stage();
    this.decision =
        SplitDecisionFile.in(
            context.query.scratch, stage.task().getId(), stage.nameOf(context.shuffle.node()));
  }

  @Override
  public SplitConstraints constraints() {
    return constraints;
  }

  @Override
  public VertexManagerPluginDescriptor descriptor() throws IOException {
    String[][] sources =
        context.shuffle.inputs().stream()
            .map(
                input ->
                    input.sinks().stream()
                        .map(sink -> sink.work().getName())
                        .toArray(String[]::new))
            .toArray(String[][]::new);
    return new SplitManagerConfig(
            constraints,
            sources,
            new TezSettings(context.conf).startsAllReducersAt(),
            decision,
            HiveSettings.ofFileSystems(context.conf))
        .manager();
  }

  @Override
  public AddedOperator<?> allowanceFor(Operator<?> fileSink) {
    return new PartitionAllowance(fileSink, decision);
  }

  @Override
  public TaskOrigins origins() {
    return new SplitDecisionFile.Origins(decision);
  }
}
