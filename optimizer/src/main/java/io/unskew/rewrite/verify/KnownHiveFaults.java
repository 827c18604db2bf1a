package io.unskew.rewrite.verify;

import static java.util.Collections.emptyList;

import io.unskew.exec.Trait;
import io.unskew.hive.HiveFault;
import io.unskew.plan.BucketNumber;
import io.unskew.plan.Consumer;
import io.unskew.plan.Join;
import io.unskew.plan.Types;
import io.unskew.plan.Window;
import io.unskew.plan.WindowSpec;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;

/** No plan may touch a {@link HiveFault}: it would trade Hive's wrong rows for other wrong rows. */
final class KnownHiveFaults implements Verifier.Check {
  @Override
  public void check(ShufflePlan plan, QueryContext query) throws Refused {
    Consumer consumer = plan.shuffle.consumer();
    if (consumer instanceof Join && plan.addedShuffle().isPresent()) {
      JoinDesc join = ((Join) consumer).desc();
      Refusal.GROUPING_FOLLOWS.unless(
          !HiveFault.OUTER_JOIN_EMITS_KEYS_IN_PIECES.isPresent()
              || join.isNoOuterJoin()
              || !hasAConditionOnOneSide(join));
    }
    Refusal.BUCKETED_WRITE.unless(
        !HiveFault.VECTORIZED_SINK_OMITS_BUCKET_NUMBER.isPresent()
            || plan.shuffle.sinks().stream()
                .noneMatch(
                    sink ->
                        BucketNumber.placeInKeyOf(sink.sinkDesc()).isPresent()
                            && (sink.mainWork().getVectorMode()
                                || plan.shuffle.node().mainWork().getVectorMode())),
        "Hive 3 itself misnames them unless hive.vectorized.execution.enabled=false");
    if (consumer instanceof Window && plan.has(Trait.DIVIDES_KEYS)) {
      checkFrames(((Window) consumer).spec());
    }
  }

  static void checkJoin(Join consumer) throws Refused {
    JoinDesc join = consumer.desc();
    boolean isFull =
        Arrays.stream(join.getConds()).anyMatch(each -> each.getType() == JoinDesc.FULL_OUTER_JOIN);
    Refusal.HIVE_LOSES_ROWS.unless(
        !HiveFault.OUTER_JOIN_LOSES_ROWS.isPresent()
            || !hasAConditionOnOneSide(join)
            || !(isFull || (!join.isNoOuterJoin() && testsASideWithoutColumns(join))));
  }

  private static boolean hasAConditionOnOneSide(JoinDesc join) {
    return join.getFilters() != null
        && join.getFilters().values().stream().anyMatch(filters -> !filters.isEmpty());
  }

  /** Hive 3 keeps one row for all of a key on such a side, so the last row's test decides. */
  private static boolean testsASideWithoutColumns(JoinDesc join) {
    return join.getFilters().entrySet().stream()
        .anyMatch(
            side ->
                !side.getValue().isEmpty()
                    && join.getExprs().getOrDefault(side.getKey(), emptyList()).isEmpty());
  }

  private static void checkFrames(WindowSpec window) throws Refused {
    if (!window.isVectorized()) {
      return;
    }
    Refusal.HIVE_MISPLACES_FRAMES.unless(
        !HiveFault.VECTORIZED_FRAME_ENDS_EARLY.isPresent()
            || window.orderTypes().isEmpty()
            || window.frames().noneMatch(WindowSpec::isWhole),
        "UNBOUNDED FOLLOWING");
    if (HiveFault.VECTORIZED_RANGE_MISPLACES_ITS_END.isPresent() && window.includesPeers()) {
      Refusal.HIVE_MISPLACES_FRAMES.ifAny(
          window.order().stream()
              .filter(KnownHiveFaults::misplacesRanges)
              .map(
                  order ->
                      "RANGE over a "
                          + (order instanceof ExprNodeColumnDesc ? "" : "computed ")
                          + order.getTypeString()));
    }
  }

  private static boolean misplacesRanges(ExprNodeDesc order) {
    return Types.isFloating(order.getTypeInfo())
        || !(order instanceof ExprNodeColumnDesc
            || order.getTypeString().matches("\\w*int|date|boolean"));
  }
}
