package io.unskew.rewrite.verify;

import io.unskew.exec.Trait;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.Join;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Types;
import io.unskew.rewrite.JoinShape;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * What must hold for every pair of rows to meet once, and for every unmatched row to come out once.
 */
final class JoinRequirements {
  private JoinRequirements() {}

  static void check(ShufflePlan plan) throws Refused {
    Shuffle shuffle = plan.shuffle;
    Join join = Join.of(shuffle);
    Refusal.GROUPING_FOLLOWS.unless(!join.needsAFurtherVertex() || plan.addedShuffle().isPresent());
    for (ShuffleInput input : shuffle.inputs()) {
      checkRouting(plan, input);
    }
    if (shuffle.hasFloatingKey()) {
      // Hive may hash 0.0 and -0.0 apart, yet joins them where they happen to meet.
      int planned = plan.skew.before().reducers();
      Refusal.KEYS_EQUAL_BY_VALUE.unless(
          !plan.has(Trait.REHASHES)
              && plan.pinnedReducers().orElse(planned) == planned
              && plan.manager().map(own -> own.constraints().mostMergedKeys == 0).orElse(true),
          "a floating-point number");
    }
    // Equal keys would meet only by luck, which lanes and merged partitions change.
    Refusal.HASHED_APART.unless(!plan.manager().isPresent() || hashAlike(shuffle.sinks()));
    if (plan.tracksUnmatchedRows()) {
      Refusal.ALREADY_HASH_JOIN.unless(join.desc() instanceof CommonMergeJoinDesc);
    }
    if (plan.hashJoin().isPresent()) {
      JoinShape sides = plan.hashJoin().get().sides;
      checkOwnJoin(sides, true);
      Refusal.SMALL_SIDE_KEPT.unless(
          join.maySpread(sides.streamed.position()) && !plan.finisher().isPresent());
    }
    for (ShuffleInput input : shuffle.inputs()) {
      if (plan.has(Trait.DIVERTS_ROWS, input)) {
        checkDiversion(plan, new JoinShape(shuffle, input.position()));
      }
    }
  }

  private static void checkRouting(ShufflePlan plan, ShuffleInput input) throws Refused {
    Join join = Join.of(plan.shuffle);
    List<ShuffleInput> inputs = plan.shuffle.inputs();
    boolean isTracked = plan.tracksUnmatchedRows() && inputs.size() == 2 && join.multiplies();
    boolean maySpread = join.maySpread(input.position());
    Refusal.HOT_SIDE_STAYS_TOGETHER.unless(maySpread || !plan.maySplit(input));
    if (plan.has(Trait.DIVIDES_KEYS, input)) {
      Refusal.HOT_SIDE_STAYS_TOGETHER.unless(maySpread || isTracked);
      Refusal.UNKNOWN_SHAPE.unless(
          inputs.stream()
              .filter(other -> !other.equals(input))
              .flatMap(other -> other.sinks().stream())
              .allMatch(sink -> plan.traitsOf(sink).contains(Trait.COPIES_ROWS)),
          "a side that does not follow the divided key");
    }
    if (plan.has(Trait.COPIES_ROWS, input)
        && inputs.size() == 2
        && join.keepsUnmatchedRows(input.position())) {
      Refusal.HOT_SIDE_STAYS_TOGETHER.unless(isTracked && plan.has(Trait.MARKS_COPIES, input));
    }
  }

  private static boolean hashAlike(List<PlanNode> sinks) {
    return sinks.stream()
            .allMatch(
                sink ->
                    sink.sinkDesc()
                        .getReducerTraits()
                        .contains(ReduceSinkDesc.ReducerTraits.UNIFORM))
        || sinks.stream()
                .map(sink -> HiveCompat.hasTheNewerHash(sink.operator()))
                .distinct()
                .count()
            == 1;
  }

  /**
   * With nothing but equalities in ON, one shuffled row of a key shows the reducer that the key has
   * a match.
   */
  private static void checkDiversion(ShufflePlan plan, JoinShape sides) throws Refused {
    Join join = Join.of(plan.shuffle);
    // Without a broadcast, only keys that cannot match are joined.
    boolean comparesKeys = plan.has(Trait.BROADCASTS_ROWS, sides.build);
    checkOwnJoin(sides, comparesKeys);
    Refusal.HOT_SIDE_STAYS_TOGETHER.unless(
        !comparesKeys
            || join.maySpread(sides.streamed.position())
            || (plan.has(Trait.SENDS_WITNESSES, sides.streamed)
                && join.multiplies()
                && !sides.hasFurtherConditions()));
    CopiedTailRequirements.check(plan, sides);
  }

  /**
   * Unskew's join operators do a part of what Hive's merge join can, and compare keys by their
   * bytes.
   */
  private static void checkOwnJoin(JoinShape sides, boolean comparesKeys) throws Refused {
    JoinDesc desc = Join.of(sides.join).desc();
    Refusal.ALREADY_HASH_JOIN.unless(desc instanceof CommonMergeJoinDesc);
    Refusal.FURTHER_CONDITIONS.unless(sides.canTestItsConditions());
    Refusal.UNKNOWN_SHAPE.unless(
        desc.getExprs().values().stream()
            .flatMap(List::stream)
            .allMatch(ExprNodeColumnDesc.class::isInstance),
        "a join that computes columns");
    TypeInfo[] types = keyTypesOf(sides.streamedSink());
    Refusal.KEYS_EQUAL_BY_VALUE.unless(
        sides.join.sinks().stream().allMatch(sink -> Arrays.equals(types, keyTypesOf(sink))),
        "its sides have different types");
    Types.checkKey(
        Arrays.stream(types),
        type -> !comparesKeys || Types.equalsByBytes(type),
        Refusal.KEYS_EQUAL_BY_VALUE);
    Types.checkKey(
        Arrays.stream(types),
        type -> type instanceof PrimitiveTypeInfo && !type.equals(TypeInfoFactory.binaryTypeInfo),
        Refusal.COMPLEX_KEY);
    Refusal.DIMENSION_IS_UNION.unless(!comparesKeys || !sides.build.isUnion());
  }

  private static TypeInfo[] keyTypesOf(PlanNode sink) {
    return KeyFormat.typesOf(sink.sinkDesc().getKeySerializeInfo());
  }
}
