package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unskew.balance.RangeCuts;
import io.unskew.balance.Route;
import io.unskew.exec.SinkStage;
import io.unskew.exec.blocksort.RowPacker;
import io.unskew.exec.replay.ReplayLog;
import io.unskew.exec.stitch.Stitch;
import io.unskew.plan.Aggregation;
import io.unskew.plan.Join;
import io.unskew.plan.Window;
import io.unskew.plan.Write;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.parts.task.PartRouter;
import io.unskew.remedy.salt.task.RoutingStage;
import io.unskew.remedy.salt.task.Salt;
import io.unskew.remedy.split.SplitAtRunTime;
import io.unskew.remedy.topn.LimitWindow;
import io.unskew.remedy.twophase.AggregateInTwoPhases;
import io.unskew.rewrite.AddedShuffle;
import io.unskew.rewrite.Estimate;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.verify.Verifier;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.junit.jupiter.api.Test;

/**
 * Each of the verifier's rules, against plans that are put together with no care at all. Each test
 * also shows a like plan that passes, so that the refusal is for its own cause.
 */
class VerifierIT {
  private static final int[] ALL = IntStream.range(0, 8).toArray();
  private static final String JOIN = "SELECT c.id, m.name" + Clicks.JOINED;
  private static final String WINDOW =
      "SELECT * FROM (SELECT row_number() OVER w n, %s OVER (w ROWS UNBOUNDED PRECEDING) s FROM clicks WINDOW w AS (PARTITION BY member ORDER BY id)) t WHERE n <= 2";

  private static Optional<Refusal> refusalOf(
      CompiledShuffle compiled, Function<CompiledShuffle, ShufflePlan> rule) {
    try {
      new Verifier(compiled.query()).verify(rule.apply(compiled));
      return Optional.empty();
    } catch (Refused refused) {
      return Optional.of(refused.reason.refusal);
    }
  }

  private static CompiledShuffle join(String sql, String... settings) {
    return CompiledShuffle.of(Join.class, sql, settings);
  }

  private static SinkStage spread(Salt salt) {
    return new RoutingStage.Salted(
        List.of(new Route(CompiledShuffle.HOT_HASH, null, ALL, 1)), salt, false);
  }

  private static SinkStage copy() {
    return new RoutingStage.Replicated(
        List.of(new Route(CompiledShuffle.HOT_HASH, null, ALL, ALL.length)), Salt.TASK, false);
  }

  private static Function<CompiledShuffle, ShufflePlan> salt(Salt salt) {
    return join ->
        join.evenPlan().pinning(8).tapping(join.on(0, spread(salt))).tapping(join.on(1, copy()));
  }

  private static ShufflePlan replayedSalt(CompiledShuffle join) {
    return join.evenPlan()
        .pinning(8)
        .tapping(join.on(0, spread(Salt.TASK)))
        .tapping(
            join.on(
                1, new ReplayLog(join.query().scratch, new int[] {CompiledShuffle.HOT_HASH}, 1000)))
        .tapping(join.on(1, copy()));
  }

  /** The product's own rules leave these checks to the verifier. */
  private static Function<CompiledShuffle, ShufflePlan> by(Rule rule) {
    return compiled -> {
      try {
        return rule.propose(
            new RuleContext(compiled.shuffle(), compiled.skew(), compiled.query(), false));
      } catch (Refused | HiveException e) {
        throw new AssertionError("The rule itself has no plan", e);
      }
    };
  }

  private static ShufflePlan watch(CompiledShuffle join) {
    return by(new SplitAtRunTime()).apply(join).asAPrecaution();
  }

  @Test
  void aRoutingReadsOnlyWhatRepeats() {
    CompiledShuffle reordered =
        join(
            JOIN.replace(
                "FROM clicks", "FROM (SELECT id, member FROM clicks GROUP BY id, member)"));
    String distinct =
        "SELECT channel, count(*), count(DISTINCT u) FROM (SELECT channel, %s u FROM clicks) t GROUP BY channel";

    assertThat(refusalOf(join(JOIN), salt(Salt.TURNS))).isEmpty();
    assertThat(refusalOf(reordered, salt(Salt.TURNS))).contains(Refusal.ROWS_MAY_DIFFER);
    assertThat(refusalOf(reordered, salt(Salt.TURNS_PER_KEY))).contains(Refusal.ROWS_MAY_DIFFER);
    assertThat(refusalOf(reordered, salt(Salt.ROW_HASH))).isEmpty();
    assertThat(
            refusalOf(
                CompiledShuffle.of(Aggregation.class, distinct.formatted("id")),
                by(new AggregateInTwoPhases())))
        .isEmpty();
    assertThat(
            refusalOf(
                CompiledShuffle.of(Aggregation.class, distinct.formatted("uuid()")),
                by(new AggregateInTwoPhases())))
        .contains(Refusal.ROWS_MAY_DIFFER);
  }

  @Test
  void aCopyRepeatsOrIsReplayed() {
    CompiledShuffle unsteady =
        join(JOIN.replace("JOIN members", "JOIN (SELECT member, uuid() name FROM members)"));

    assertThat(refusalOf(unsteady, salt(Salt.TASK))).contains(Refusal.COPIES_MAY_DIFFER);
    assertThat(refusalOf(unsteady, VerifierIT::replayedSalt)).isEmpty();
  }

  @Test
  void anExpressionDependsOnItsOwnRow() {
    assertThat(
            refusalOf(
                CompiledShuffle.of(Window.class, WINDOW.formatted("sum(abs(id))")),
                by(new LimitWindow())))
        .isEmpty();
    assertThat(
            refusalOf(
                CompiledShuffle.of(Window.class, WINDOW.formatted("sum(lead(id, 5))")),
                by(new LimitWindow())))
        .contains(Refusal.ARGUMENT_READS_OTHER_ROWS);
  }

  @Test
  void theConsumerGetsWhatItRequires() {
    CompiledShuffle inner = join(JOIN);
    CompiledShuffle grouped =
        join(
            "SELECT c.member, count(*)" + Clicks.JOINED + " GROUP BY c.member",
            Clicks.MERGED_SHUFFLES);
    CompiledShuffle window =
        CompiledShuffle.of(Window.class, "SELECT sum(id) OVER (PARTITION BY member) FROM clicks");

    assertThat(refusalOf(join(JOIN.replace("JOIN", "LEFT JOIN")), salt(Salt.TASK))).isEmpty();
    assertThat(refusalOf(join(JOIN.replace("JOIN", "RIGHT JOIN")), salt(Salt.TASK)))
        .contains(Refusal.HOT_SIDE_STAYS_TOGETHER);
    assertThat(
            refusalOf(
                inner, join -> join.evenPlan().pinning(8).tapping(join.on(0, spread(Salt.TASK)))))
        .as("no copies")
        .contains(Refusal.UNKNOWN_SHAPE);
    assertThat(
            refusalOf(
                inner,
                salt(Salt.TASK)
                    .andThen(plan -> plan.tapping(inner.on(0, new RowPacker(8, false))))))
        .as("blocks that nobody unpacks")
        .contains(Refusal.UNKNOWN_SHAPE);
    assertThat(refusalOf(grouped, salt(Salt.TASK))).contains(Refusal.GROUPING_FOLLOWS);
    assertThat(
            refusalOf(
                grouped,
                salt(Salt.TASK)
                    .andThen(
                        plan ->
                            plan.adding(
                                AddedShuffle.before(
                                    Join.of(plan.shuffle).keyedTail().orElseThrow(), 8)))))
        .isEmpty();
    assertThat(
            refusalOf(
                window, each -> each.evenPlan().pinning(8).tapping(each.on(0, spread(Salt.TASK)))))
        .contains(Refusal.NEEDS_WHOLE_PARTITION);
  }

  @Test
  void aTaskCountChangesOnlyBeforeVerticesThatWait() {
    String[] crossProducts = {
      "hive.strict.checks.cartesian.product=false", "hive.tez.cartesian-product.enabled=true"
    };

    assertThat(refusalOf(join(JOIN), VerifierIT::watch)).isEmpty();
    assertThat(
            refusalOf(
                join("SELECT j.id, s.slot FROM (" + JOIN + ") j, slots s", crossProducts),
                VerifierIT::watch))
        .contains(Refusal.NEXT_VERTEX_CANNOT_WAIT);
    assertThat(
            refusalOf(
                join(JOIN),
                join ->
                    join.evenPlan()
                        .tapping(join.on(0, spread(Salt.TASK)))
                        .tapping(join.on(1, copy()))))
        .as("copies that Tez may merge")
        .contains(Refusal.UNKNOWN_SHAPE);
  }

  @Test
  void nothingRunsOrIsSavedWhereItMayNot() {
    CompiledShuffle onLlap =
        CompiledShuffle.of(
            Aggregation.class,
            "SELECT channel, count(*), count(DISTINCT id) FROM clicks GROUP BY channel");
    CompiledShuffle onACluster = join(JOIN, "tez.local.mode=false");
    assertThat(refusalOf(onLlap, by(new AggregateInTwoPhases()))).isEmpty();
    onLlap.shuffle().node().work().setLlapMode(true);

    assertThat(refusalOf(onLlap, by(new AggregateInTwoPhases()))).contains(Refusal.LLAP);
    assertThat(refusalOf(onACluster, salt(Salt.TASK))).isEmpty();
    assertThat(refusalOf(onACluster, VerifierIT::replayedSalt))
        .as("a scratch folder that the nodes do not share")
        .contains(Refusal.COPIES_MAY_DIFFER);
  }

  @Test
  void theFullestReducerShrinks() {
    CompiledShuffle join = join(JOIN);
    ShufflePlan even = join.evenPlan();

    assertThat(refusalOf(join, each -> even.pinning(8))).isEmpty();
    assertThat(
            refusalOf(
                join,
                each ->
                    new ShufflePlan(
                            each.shuffle(),
                            each.skew(),
                            new Estimate(List.of(), each.skew().before()))
                        .pinning(8)))
        .contains(Refusal.NO_GAIN);
    assertThat(
            refusalOf(
                join,
                each ->
                    new ShufflePlan(each.shuffle(), each.skew(), even.estimate.withCopies(1001))
                        .pinning(8)))
        .contains(Refusal.NO_GAIN);
    assertThat(refusalOf(join, each -> even.pinning(16).asAPrecaution()))
        .as("tasks on a guess")
        .contains(Refusal.NO_GAIN);
  }

  @Test
  void noFaultOfHivesIsTouched() {
    String sql =
        "SELECT c.member, count(c.id) FROM clicks c LEFT JOIN members m ON c.member = m.member%s GROUP BY c.member";
    Function<CompiledShuffle, ShufflePlan> regrouped =
        salt(Salt.TASK)
            .andThen(
                plan ->
                    plan.adding(
                        AddedShuffle.before(Join.of(plan.shuffle).keyedTail().orElseThrow(), 8)));

    assertThat(refusalOf(join(sql.formatted(""), Clicks.MERGED_SHUFFLES), regrouped)).isEmpty();
    assertThat(
            refusalOf(join(sql.formatted(" AND c.id % 2 = 0"), Clicks.MERGED_SHUFFLES), regrouped))
        .contains(Refusal.GROUPING_FOLLOWS);
  }

  private static Function<CompiledShuffle, ShufflePlan> parts(RangeCuts... cuts) {
    int writers =
        new PartRouter(cuts, Salt.TASK).origins().map(origins -> origins.length).orElse(3);
    return write ->
        write
            .evenPlan()
            .pinning(writers)
            .tapping(write.on(0, new PartRouter(cuts, Salt.TASK)))
            .stitching(Stitch.HIVES_FILES);
  }

  private static CompiledShuffle bucketedWrite(String table, String sorted) {
    Clicks.open()
        .once(
            table,
            "CREATE TABLE "
                + table
                + " (id INT, member INT) CLUSTERED BY (member) "
                + sorted
                + " INTO 2 BUCKETS STORED AS ORC");
    return CompiledShuffle.of(
        Write.class, "INSERT INTO " + table + " SELECT id, member FROM clicks");
  }

  @Test
  void theFilesOfAWriteMustComeOutAsHives() {
    CompiledShuffle unsorted = bucketedWrite("two_buckets", "");
    CompiledShuffle sorted = bucketedWrite("two_sorted_buckets", "SORTED BY (id)");
    RangeCuts dealt = RangeCuts.anyWay(new int[] {0, 2}, 1);
    RangeCuts ranges =
        RangeCuts.atQuantiles(List.of(new byte[] {1}, new byte[] {2}), new int[] {0, 2}, 1);
    RangeCuts whole = RangeCuts.anyWay(new int[] {1}, 1);

    assertThat(refusalOf(unsorted, parts(dealt, whole))).isEmpty();
    assertThat(
            refusalOf(
                unsorted, parts(dealt, whole).andThen(plan -> plan.stitching(Stitch.SMALL_FILES))))
        .contains(Refusal.UNKNOWN_SHAPE);
    assertThat(refusalOf(unsorted, parts(dealt, RangeCuts.anyWay(new int[] {1, 2}, 1))))
        .as("a writer of two buckets")
        .contains(Refusal.UNKNOWN_SHAPE);
    assertThat(refusalOf(unsorted, parts(dealt)))
        .as("too few buckets")
        .contains(Refusal.UNKNOWN_SHAPE);
    assertThat(refusalOf(sorted, parts(ranges, whole))).isEmpty();
    assertThat(refusalOf(sorted, parts(dealt, whole))).contains(Refusal.ORDER_UNKNOWN);
  }

  @Test
  void aSplitIsStitchedOnlyIfTheServerCanReadItsDecision() {
    CompiledShuffle write = bucketedWrite("two_buckets", "");
    QueryContext query = write.query();
    ShufflePlan split = watch(write).stitching(Stitch.HIVES_FILES);
    Verifier onAnObjectStore =
        new Verifier(
            new QueryContext(
                query.conf,
                query.properties,
                query.limits,
                new Path("s3a://bucket/scratch"),
                query.options,
                query.storage,
                false));

    assertThat(refusalOf(write, unused -> split)).isEmpty();
    assertThatThrownBy(() -> onAnObjectStore.verify(split))
        .isInstanceOfSatisfying(
            Refused.class,
            refused -> assertThat(refused.reason.refusal).isEqualTo(Refusal.BUCKETED_WRITE));
  }
}
