package io.unskew.rewrite.verify;

import io.unskew.exec.Trait;
import io.unskew.exec.replay.AtomicCommit;
import io.unskew.exec.stitch.Stitch;
import io.unskew.hive.TezSettings;
import io.unskew.plan.PlanNode;
import io.unskew.plan.ShuffleInput;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.SavedRows;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * No class of Unskew's may run where the jar is absent, and no row may be saved outside its
 * encryption zone or beyond the limit in bytes.
 */
final class Placement implements Verifier.Check {
  @Override
  public void check(ShufflePlan plan, QueryContext query) throws Refused {
    checkThatTheJarIsIn(plan.taps().stream().map(tap -> tap.sink), query);
    if (addsToTheReducers(plan)) {
      checkThatTheJarIsIn(Stream.of(plan.shuffle.node()), query);
    }
    if (plan.manager().isPresent()) {
      Refusal.NO_JAR_IN_THE_MASTER.unless(
          new TezSettings(query.conf).masterCanLoad(plan.manager().get().getClass()));
    }
    // The server must find the manager's decision, or it would leave the parts apart.
    if (plan.manager().isPresent() && plan.stitch().equals(Optional.of(Stitch.HIVES_FILES))) {
      WriteRequirements.whyItStaysWhole(plan.shuffle)
          .unless(
              AtomicCommit.worksIn(query.scratch, query.conf),
              "a split needs hive.exec.scratchdir on HDFS");
    }
    SavedRows saved = new SavedRows(plan.shuffle, query);
    for (ShuffleInput input : plan.shuffle.inputs()) {
      OptionalDouble rows = savedRows(plan, input);
      Optional<Refusal> obstacle =
          rows.isPresent() ? saved.obstacle(input, rows.getAsDouble()) : Optional.empty();
      if (obstacle.isPresent()) {
        throw new Refused(obstacle.get(), input.tableNames());
      }
    }
    Refusal.ENCRYPTED.unless(!plan.has(Trait.HOLDS_VALUES) || !saved.isEncrypted());
  }

  static void checkThatTheJarIsIn(Stream<PlanNode> nodes, QueryContext query) throws Refused {
    Refusal.LLAP.unless(
        query.limits.jarIsOnLlap || nodes.noneMatch(node -> node.work().getLlapMode()));
  }

  private static boolean addsToTheReducers(ShufflePlan plan) {
    return plan.has(Trait.PACKS_ROWS)
        || plan.finisher().isPresent()
        || plan.addedShuffle().isPresent()
        || plan.manager().filter(own -> own.constraints().partitionLimit.canBeRaised()).isPresent();
  }

  /** The most that one of the plan's parts saves of an input; empty if none saves any. */
  private static OptionalDouble savedRows(ShufflePlan plan, ShuffleInput input) {
    Map<Trait, Double> rows = new EnumMap<>(Trait.class);
    rows.put(Trait.REPLAYS_ALL, input.scannedRows());
    rows.put(Trait.REPLAYS_COPIES, plan.skew.hotRowsThatMatch(input.position()));
    rows.put(Trait.MARKS_COPIES, plan.estimate.copies());
    return rows.entrySet().stream()
        .filter(saver -> plan.has(saver.getKey(), input))
        .mapToDouble(Map.Entry::getValue)
        .max();
  }
}
