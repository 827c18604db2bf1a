package io.unskew.it.faults;

import io.unskew.balance.KeyIds;
import io.unskew.balance.KeyProfile;
import io.unskew.balance.Route;
import io.unskew.evidence.Access;
import io.unskew.evidence.Partitions;
import io.unskew.evidence.sample.Deadline;
import io.unskew.evidence.sample.FolderSizes;
import io.unskew.evidence.sample.Sampling;
import io.unskew.exec.SinkTap;
import io.unskew.hive.Wiring;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Stage;
import io.unskew.remedy.salt.task.RoutingStage;
import io.unskew.remedy.salt.task.Salt;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.exec.tez.TezTask;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.plan.TezWork;

/**
 * Unskew with its guards taken out, to show that each of them is needed. It spreads the most
 * frequent key of each join on the input {@link #SPREAD} and copies it on the others.
 */
public final class NaiveSaltHook extends AbstractSemanticAnalyzerHook {
  public static final String INSTALLED =
      "hive.semantic.analyzer.hook=" + NaiveSaltHook.class.getName();
  public static final String SPREAD = "naive.spread";
  public static final String PINS = "naive.pins";
  public static final String COPIES = "naive.copies";

  /** A sort-merge join has no feed to sample, so it gets the hot key of the join before it. */
  private static int lastHash;

  @Override
  public void postAnalyze(HiveSemanticAnalyzerHookContext context, List<Task<?>> rootTasks)
      throws SemanticException {
    for (TezTask task : Utilities.getTezTasks(rootTasks)) {
      for (Shuffle join : Shuffle.worthALook(Stage.of(task).orElseThrow(), Long.MAX_VALUE)) {
        try {
          salt(join, task.getWork(), (HiveConf) context.getConf());
        } catch (HiveException | IOException e) {
          throw new SemanticException(e);
        }
      }
    }
  }

  private static void salt(Shuffle join, TezWork dag, HiveConf conf)
      throws HiveException, IOException {
    int spread = conf.getInt(SPREAD, 0);
    Deadline deadline = new Deadline();
    deadline.start(Duration.ofMinutes(1));
    Partitions partitions = new Partitions(List.of());
    FolderSizes sizes = new FolderSizes(conf, partitions, deadline);
    int reducers = join.stage().reducers(join.node(), conf, sizes).most();
    int[] all = IntStream.range(0, reducers).toArray();
    boolean sortMerge = join.sinks().isEmpty();
    if (!sortMerge) {
      try (Sampling sampling = new Sampling(conf, partitions, Access.ALL_ROWS, deadline, sizes)) {
        lastHash = mostFrequentHash(join, sampling);
      }
    }
    for (ShuffleInput input : join.inputs()) {
      int copies = input.position() == spread || !conf.getBoolean(COPIES, true) ? 1 : reducers;
      List<? extends Operator<?>> sinks =
          sortMerge
              ? List.copyOf(
                  dag.getParents(join.node().work()).get(input.position()).getAllLeafOperators())
              : input.sinks().stream().map(PlanNode::operator).toList();
      for (Operator<?> sink : sinks) {
        RoutingStage routing =
            new RoutingStage.Salted(
                List.of(new Route(lastHash, null, all, copies)), Salt.TURNS, false);
        Wiring.insertAbove(sink, new SinkTap(sink, routing, null));
      }
    }
    if (conf.getBoolean(PINS, true)) {
      join.stage().pin(join.node(), reducers, conf);
    }
  }

  private static int mostFrequentHash(Shuffle join, Sampling sampling)
      throws HiveException, IOException {
    KeyProfile keys = KeyProfile.unknown(0);
    for (ShuffleInput input : join.inputs()) {
      keys = keys.plus(sampling.refine(KeyProfile.unknown(0), join, input));
    }
    return KeyIds.hash(keys.frequentKeys().findFirst().orElseThrow());
  }
}
