package io.unskew.remedy.topn;

import io.unskew.remedy.Proposal;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.HotKey;
import io.unskew.balance.LoadEstimate;
import io.unskew.rewrite.lower.TapSink;
import io.unskew.plan.Expressions;
import io.unskew.plan.RankFilter;
import io.unskew.plan.Shuffle;
import io.unskew.plan.WindowSpec;
import io.unskew.remedy.topn.task.WindowLimit;
import io.unskew.verdict.Purpose;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.hadoop.hive.ql.parse.WindowingSpec.WindowType;
import org.apache.hadoop.hive.ql.plan.ptf.WindowFrameDef;
import org.apache.hadoop.hive.ql.plan.ptf.WindowFunctionDef;
import org.apache.hadoop.hive.serde2.typeinfo.CharTypeInfo;

/**
 * For "the latest row of each key" and its like. A row that is not among its partition's first in
 * one task cannot be so among all, and so need not be shuffled.
 *
 * <pre>
 *   scan - sink - window - n &lt;= 3    =&gt;    scan - Window Limit - sink - window - n &lt;= 3
 * </pre>
 */
public final class LimitWindow implements Rule {
  private static final int MOST_FLOATING_COLUMNS = 4;

  @Override
  public Remedy remedy() {
    return new Remedy(
        "limit", "Hot rows that cannot be among the first are dropped before the shuffle");
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    try {
      return shuffle.consumer().purpose() == Purpose.WINDOW
          && new WindowSpec(shuffle).rankFilter().isPresent();
    } catch (Refused notPlain) {
      return false;
    }
  }

  @Override
  public Proposal propose(RuleContext context) throws Refused {
    context.graph();
    WindowSpec window = new WindowSpec(context.shuffle);
    RankFilter filter = window.rankFilter().get();
    boolean needsTies = !filter.function.equals("row_number");
    for (WindowFunctionDef function : window.functions()) {
      needsTies |= looksAtPeers(function);
    }
    boolean keepsTies = needsTies;
    // 0.0 and -0.0 tie, though their bytes differ. Each such column can double the forms of one
    // value.
    long floating =
        !keepsTies ? 0 : window.orderTypes().stream().filter(Expressions::isFloating).count();
    Refusal.KEYS_EQUAL_BY_VALUE.unless(
        floating <= MOST_FLOATING_COLUMNS
            && !(keepsTies
                && window.orderTypes().stream().anyMatch(CharTypeInfo.class::isInstance)));
    List<HotKey> keys = context.skew.keys().stream().filter(context.skew::isHot).collect(toList());
    LoadEstimate loads =
        context.skew.census().without(keys, context.skew.before().reducers(), IntUnaryOperator.identity());
    Refusal.NO_GAIN.unless(context.isDoubtful || context.skew.isRelievedBy(loads));
    return new Proposal(
            keys,
            loads,
            0,
            () ->
                context.shuffle.sinks().stream()
                    .map(
                        sink ->
                            new TapSink(
                                sink.operator(),
                                new WindowLimit(
                                    sink.operator(),
                                    new WindowLimit.Desc(
                                        context.shuffle.keyFormat(),
                                        window.partitionColumns,
                                        filter.limit << floating,
                                        keepsTies,
                                        floating > 0 || filter.function.equals("dense_rank")))))
                    .collect(toList()))
        .inHivesPartitions(context);
  }

  /** Refuses a function whose value for a kept row depends on later ones. */
  private static boolean looksAtPeers(WindowFunctionDef function) throws Refused {
    Refusal.LOOKS_AT_LATER_ROWS.unless(
        WindowSpec.argumentsOf(function).stream().allMatch(Expressions::isPure));
    if (function.getName().matches("(?i)row_number|rank|dense_rank|lag")) {
      return false;
    }
    WindowFrameDef frame = function.getWindowFrame();
    Refusal.LOOKS_AT_LATER_ROWS.unless(!function.isPivotResult() && !frame.getEnd().isFollowing());
    return frame.getWindowType() == WindowType.RANGE;
  }
}
