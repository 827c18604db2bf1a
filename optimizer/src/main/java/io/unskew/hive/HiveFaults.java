package io.unskew.hive;

import static java.util.Collections.emptyList;

import java.util.Arrays;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hive.common.util.HiveVersionInfo;

/**
 * The plans in which a version of Hive itself gives wrong results, so that a change would give
 * other ones.
 */
public final class HiveFaults {
  private HiveFaults() {}

  /** Which rows Hive 3 loses in such a join depends on the rows that share a reducer. */
  public static boolean losesRows(JoinDesc join) {
    return isHive3()
        && hasAConditionOnOneSide(join)
        && (Arrays.stream(join.getConds())
                .anyMatch(each -> each.getType() == JoinDesc.FULL_OUTER_JOIN)
            || (!join.isNoOuterJoin() && testsASideWithoutColumns(join)));
  }

  /** Hive 3 keeps one row for all of a key on such a side, so the last row's test decides. */
  private static boolean testsASideWithoutColumns(JoinDesc join) {
    return join.getFilters().entrySet().stream()
        .anyMatch(
            side ->
                !side.getValue().isEmpty()
                    && join.getExprs().getOrDefault(side.getKey(), emptyList()).isEmpty());
  }

  /**
   * Hive 4's outer join emits the rows that fail a condition on their own side ahead of their key's
   * turn, so a GROUP BY or a window in its reducer gets that key in pieces.
   */
  public static boolean emitsKeysInPieces(JoinDesc join) {
    return !isHive3() && !join.isNoOuterJoin() && hasAConditionOnOneSide(join);
  }

  private static boolean hasAConditionOnOneSide(JoinDesc join) {
    return join.getFilters() != null
        && join.getFilters().values().stream().anyMatch(filters -> !filters.isEmpty());
  }

  /** Hive 3's vectorized window ends every frame at the current row, even an unbounded one. */
  public static boolean vectorizedFramesEndEarly() {
    return isHive3();
  }

  /**
   * Hive 4's vectorized window misplaces the end of a RANGE frame under such an order, in ways that
   * depend on the other rows of the partition.
   */
  public static boolean vectorizedRangesMisplaceTheirEnd(ExprNodeDesc order) {
    String type = order.getTypeString();
    return !isHive3()
        && (type.matches("float|double")
            || !(order instanceof ExprNodeColumnDesc || type.matches("\\w*int|date|boolean")));
  }

  /** Only Hive 4's vectorized map join is trusted to give the rows of its row-mode one. */
  public static boolean vectorizedMapJoinsMayDiffer() {
    return isHive3();
  }

  /**
   * Hive 3's grouped minimum and maximum of decimals take a repeating NULL for a number, behind a
   * filter.
   */
  public static boolean vectorizedDecimalExtremesMissNulls() {
    return isHive3();
  }

  private static boolean isHive3() {
    return HiveVersionInfo.getVersion().startsWith("3.");
  }
}
