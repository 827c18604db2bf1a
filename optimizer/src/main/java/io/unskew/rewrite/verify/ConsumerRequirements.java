package io.unskew.rewrite.verify;

import io.unskew.exec.Trait;
import io.unskew.exec.stitch.Stitch;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.Wiring;
import io.unskew.plan.Aggregation;
import io.unskew.plan.Consumer;
import io.unskew.plan.Join;
import io.unskew.plan.OperatorKind;
import io.unskew.plan.PlanNode;
import io.unskew.plan.RequiredProperty;
import io.unskew.plan.Shuffle;
import io.unskew.plan.Sort;
import io.unskew.plan.Types;
import io.unskew.plan.Window;
import io.unskew.plan.WindowSpec;
import io.unskew.plan.Write;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Stitching;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.ptf.WindowFunctionDef;

/**
 * The routing and the finisher together must give the consumer what it requires: keys together, an
 * order, buckets.
 */
final class ConsumerRequirements implements Verifier.Check {
  @Override
  public void check(ShufflePlan plan, QueryContext query) throws Refused {
    checkThatTheSinksAgree(plan);
    Consumer consumer = plan.shuffle.consumer();
    if (consumer instanceof Join) {
      allowOnly(
          plan,
          EnumSet.complementOf(
              EnumSet.of(Trait.READS_KEY, Trait.SUMMARIZES_ROWS, Trait.DROPS_ROWS)),
          true);
      JoinRequirements.check(plan);
    } else if (consumer instanceof Window) {
      allowOnly(plan, saltAnd(Trait.SUMMARIZES_ROWS, Trait.HOLDS_VALUES, Trait.DROPS_ROWS), false);
      checkWindow(plan, ((Window) consumer).spec(), query);
    } else if (consumer instanceof Aggregation) {
      allowOnly(plan, saltAnd(Trait.READS_KEY, Trait.REHASHES), false);
      checkAggregation(plan, (Aggregation) consumer, query);
    } else if (consumer instanceof Write) {
      allowOnly(
          plan,
          saltAnd(Trait.REHASHES, Trait.READS_KEY, Trait.HOLDS_VALUES, Trait.KEEPS_ORDER),
          true);
      WriteRequirements.check(plan, query);
    } else {
      allowOnly(plan, saltAnd(Trait.KEEPS_ORDER), false);
      Refusal.NO_REMEDY.unless(((Sort) consumer).isUndoneByTheNext());
      RequiredProperty.checkNoneOf(consumer.operators());
      WriteRequirements.checkSinks(plan.shuffle);
      WriteRequirements.checkRowByRow(consumer.operators());
    }
    Stitching stitching = new Stitching(plan.shuffle, query);
    Refusal.UNKNOWN_SHAPE.unless(
        !plan.stitch().isPresent()
            || (plan.stitch().get() == Stitch.HIVES_FILES
                ? stitching.mustKeepHivesFiles()
                : stitching.servesSmallFiles()),
        "files that may not be stitched");
  }

  private static Set<Trait> saltAnd(Trait... more) {
    Set<Trait> traits =
        EnumSet.of(
            Trait.READS_ROW,
            Trait.READS_POSITION,
            Trait.COUNTS_EQUAL_KEYS,
            Trait.DIVIDES_KEYS,
            Trait.PACKS_ROWS);
    traits.addAll(Arrays.asList(more));
    return traits;
  }

  private static void allowOnly(ShufflePlan plan, Set<Trait> understood, boolean maySplit)
      throws Refused {
    Refusal.UNKNOWN_SHAPE.ifAny(
        plan.taps().stream()
            .filter(tap -> !understood.containsAll(tap.stage.traits()))
            .map(tap -> OperatorKind.nameOf(tap.stage)));
    Refusal.UNKNOWN_SHAPE.unless(maySplit || !plan.manager().isPresent(), "a split");
  }

  /** A sink that hashes or packs otherwise than the others loses rows. */
  private static void checkThatTheSinksAgree(ShufflePlan plan) throws Refused {
    boolean unpacks = plan.hashJoin().isPresent() || plan.sortsInReducers();
    for (PlanNode sink : plan.shuffle.sinks()) {
      Set<Trait> traits = plan.traitsOf(sink);
      Refusal.UNKNOWN_SHAPE.unless(
          traits.contains(Trait.REHASHES) == plan.has(Trait.REHASHES)
              && traits.contains(Trait.PACKS_ROWS) == unpacks,
          "sinks that disagree");
    }
    Refusal.UNKNOWN_SHAPE.unless(
        !plan.sortsInReducers() || plan.shuffle.stage().readsOneSortedShuffle(plan.shuffle.node()),
        "an edge that is no sorted shuffle");
  }

  private static void checkWindow(ShufflePlan plan, WindowSpec window, QueryContext query)
      throws Refused {
    if (plan.has(Trait.DROPS_ROWS)) {
      Refusal.LOOKS_AT_LATER_ROWS.unless(window.rankFilter().isPresent());
      Refusal.LOOKS_AT_LATER_ROWS.ifAny(
          window.functions().stream()
              .filter(ConsumerRequirements::looksAhead)
              .map(WindowFunctionDef::getName));
      Types.checkKey(
          window.orderTypes().stream(),
          type -> !window.needsTies() || !Types.isPadded(type),
          Refusal.KEYS_EQUAL_BY_VALUE);
    }
    if (plan.has(Trait.DIVIDES_KEYS)) {
      Refusal.NEEDS_WHOLE_PARTITION.unless(
          plan.finisher().filter(last -> last.parent.equals(window.operator)).isPresent());
      checkWhatFollows(plan.shuffle, window.operator, query);
      Types.checkKey(
          window.keyTypes.stream().limit(window.partitionColumns),
          Types::equalsByBytes,
          Refusal.KEYS_EQUAL_BY_VALUE);
      Types.checkKey(
          window.orderTypes().stream(), type -> !Types.isPadded(type), Refusal.KEYS_EQUAL_BY_VALUE);
    }
  }

  private static boolean looksAhead(WindowFunctionDef function) {
    return !function.getName().matches("(?i)row_number|rank|dense_rank|lag")
        && (function.isPivotResult() || function.getWindowFrame().getEnd().isFollowing());
  }

  private static void checkAggregation(
      ShufflePlan plan, Aggregation aggregation, QueryContext query) throws Refused {
    if (plan.pinnedReducers().isPresent()
        || plan.has(Trait.DIVIDES_KEYS)
        || plan.has(Trait.REHASHES)) {
      Operator<?> groupBy = aggregation.groupBy().operator;
      Refusal.AGGREGATE_CANNOT_MERGE.unless(
          plan.addedShuffle().filter(added -> added.operator.equals(groupBy)).isPresent());
      checkWhatFollows(plan.shuffle, groupBy, query);
      Refusal.AGGREGATE_CANNOT_MERGE.unless(
          !plan.shuffle.node().work().getVectorMode() || HiveSettings.vectorizesStructs(query.conf),
          "partial results are structs, which this session does not vectorize");
    }
  }

  /** Nothing after {@code last} may rely on the shuffle, one of whose keys is divided. */
  private static void checkWhatFollows(Shuffle shuffle, Operator<?> last, QueryContext query)
      throws Refused {
    RequiredProperty.checkNoneOf(Wiring.below(last));
    Refusal.USERS_ORDER.unless(!Preconditions.mayBeOrdered(shuffle, query.properties));
    WriteRequirements.checkSinks(shuffle);
  }
}
