package io.unskew.remedy.ranges;

import io.unskew.rewrite.vector.SameInVectors;
import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveFaults;
import io.unskew.plan.Expressions;
import io.unskew.plan.WindowSpec;
import io.unskew.remedy.ranges.task.PrefixAggregate;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.WindowingSpec.WindowType;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ptf.BoundaryDef;
import org.apache.hadoop.hive.ql.plan.ptf.WindowFrameDef;
import org.apache.hadoop.hive.ql.plan.ptf.WindowFunctionDef;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;

/** What a window's functions need of the other ranges, if a partition is cut. */
final class WindowNeeds {
  /** Each task holds so many rows at both ends of each range. */
  private static final int MOST_NEIGHBOURS = 1000;

  int rowsBefore;
  int rowsAfter;
  boolean addsFloatingNumbers;

  /** Whether all rows get one total, whose rounding depends on the order in which a task adds. */
  boolean roundsAWholeTotal;

  boolean ranksDensely;

  /** Whether a frame ends with the last of the rows that tie with the current one. */
  boolean includesPeers;

  private final WindowSpec window;
  private final boolean vectorized;
  private final List<Integer> movingPlaces = new ArrayList<>();
  private final Map<Integer, PrefixAggregate.Kind> kinds = new TreeMap<>();

  WindowNeeds(WindowSpec window, boolean vectorized) throws Refused {
    this.window = window;
    this.vectorized = vectorized;
    for (int place = 0; place < window.functions().size(); place++) {
      add(place, window.functions().get(place));
    }
    Refusal.NEEDS_WHOLE_PARTITION.unless(
        Math.max(rowsBefore, rowsAfter) <= (isOrdered() ? MOST_NEIGHBOURS : 0));
    Refusal.HIVE_MISPLACES_FRAMES.unless(
        !(vectorized
            && includesPeers
            && window.order().stream().anyMatch(HiveFaults::vectorizedRangesMisplaceTheirEnd)));
    // Its copies would come twice as neighbours, and be missing from the total of the whole.
    Refusal.NEEDS_WHOLE_PARTITION.unless(
        !ranksDensely
            || (neighbours() == 0
                && movingPlaces.isEmpty()
                && !kinds.containsValue(PrefixAggregate.Kind.WHOLE)));
  }

  /** How many rows a range needs from beyond its two ends. */
  int neighbours() {
    return rowsBefore + rowsAfter;
  }

  boolean isOrdered() {
    return !window.orderTypes().isEmpty();
  }

  private void add(int place, WindowFunctionDef function) throws Refused {
    String name = function.getName().toLowerCase(Locale.ROOT);
    List<ExprNodeDesc> arguments = WindowSpec.argumentsOf(function);
    Refusal.NEEDS_WHOLE_PARTITION.unless(
        !function.isDistinct() && arguments.stream().allMatch(Expressions::isPure));
    if (name.equals("row_number") || (name.equals("rank") && isOrdered())) {
      kinds.put(place, PrefixAggregate.Kind.NUMBER);
    } else if (name.equals("dense_rank") && isOrdered()) {
      ranksDensely = true;
    } else if (name.equals("lag")) {
      rowsBefore = Math.max(rowsBefore, distanceIn(arguments));
    } else if (name.equals("lead")) {
      rowsAfter = Math.max(rowsAfter, distanceIn(arguments));
    } else {
      Refusal.NEEDS_WHOLE_PARTITION.unless(
          name.matches("sum|count|min|max|avg|first_value|last_value"));
      addAggregate(place, name, function.getWindowFrame(), arguments);
    }
  }

  private static int distanceIn(List<ExprNodeDesc> arguments) throws Refused {
    Object distance =
        arguments.size() < 2
            ? Integer.valueOf(1)
            : arguments.get(1) instanceof ExprNodeConstantDesc
                ? ((ExprNodeConstantDesc) arguments.get(1)).getValue()
                : null;
    if (!(distance instanceof Integer)) {
      throw new Refused(Refusal.NEEDS_WHOLE_PARTITION);
    }
    return (Integer) distance;
  }

  private void addAggregate(
      int place, String name, WindowFrameDef frame, List<ExprNodeDesc> arguments) throws Refused {
    boolean adds = name.matches("sum|avg");
    boolean floating =
        arguments.stream()
            .anyMatch(
                argument ->
                    Expressions.isFloating(argument.getTypeInfo())
                        || (adds && argument.getTypeString().matches("string|.*char.*|timestamp")));
    addsFloatingNumbers |= floating;
    // A total that overflows would pass for no rows at all.
    Refusal.NEEDS_WHOLE_PARTITION.unless(!adds || !SameInVectors.mayOverflowASum(arguments.get(0)));
    addFrame(frame);
    // Hive averages bigints as doubles row by row, and vectorized in a sum that wraps around.
    boolean averagesBigints =
        name.equals("avg") && arguments.get(0).getTypeString().equals("bigint");
    if (frame.isStartUnbounded()) {
      Refusal.NEEDS_WHOLE_PARTITION.unless(
          !(averagesBigints && vectorized) && arguments.stream().allMatch(this::isSameRowByRow));
      addCarried(place, name, frame.isEndUnbounded(), floating);
      // An average is summed as a double, which four million large ints already round.
      roundsAWholeTotal |=
          adds
              && frame.isEndUnbounded()
              && (floating
                  || (name.equals("avg") && arguments.get(0).getTypeString().matches("(big)?int")));
    } else if (adds) {
      // A primer would never be in a frame that starts after its row.
      Refusal.NEEDS_WHOLE_PARTITION.unless(!frame.getStart().isFollowing());
      addMoving(place, arguments.get(0), floating || (averagesBigints && !vectorized));
    }
  }

  private void addFrame(WindowFrameDef frame) throws Refused {
    for (BoundaryDef end : Arrays.asList(frame.getStart(), frame.getEnd())) {
      if (!end.isUnbounded() && !end.isCurrentRow()) {
        Refusal.NEEDS_WHOLE_PARTITION.unless(frame.getWindowType() == WindowType.ROWS);
        rowsBefore = Math.max(rowsBefore, end.isPreceding() ? end.getAmt() : 0);
        rowsAfter = Math.max(rowsAfter, end.isFollowing() ? end.getAmt() : 0);
      }
    }
    boolean whole = frame.isStartUnbounded() && frame.isEndUnbounded();
    Refusal.NEEDS_WHOLE_PARTITION.unless(
        whole ? seesWholePartitions() : isOrdered() && !frame.isEndUnbounded());
    includesPeers |= frame.getWindowType() == WindowType.RANGE && !whole;
  }

  /** Which of two equal or unordered numbers a minimum keeps depends on their order. */
  private void addCarried(int place, String name, boolean whole, boolean floating) throws Refused {
    Refusal.NEEDS_WHOLE_PARTITION.unless(
        name.matches("sum|count")
            || (name.matches("min|max") && !floating)
            || (name.equals("avg") && whole));
    kinds.put(place, whole ? PrefixAggregate.Kind.WHOLE : PrefixAggregate.Kind.RUNNING);
  }

  /** Hive subtracts the rows that leave a frame, so one NaN or huge number marks all later rows. */
  private void addMoving(int place, ExprNodeDesc argument, boolean floating) throws Refused {
    Refusal.NEEDS_WHOLE_PARTITION.unless(!floating && isSameRowByRow(argument));
    movingPlaces.add(place);
  }

  private boolean seesWholePartitions() {
    return !(isOrdered() && vectorized && HiveFaults.vectorizedFramesEndEarly());
  }

  /** The totals are computed row by row, also for a vectorized window. */
  private boolean isSameRowByRow(ExprNodeDesc argument) {
    return argument.getTypeInfo() instanceof PrimitiveTypeInfo
        && (!vectorized
            || argument instanceof ExprNodeColumnDesc
            || SameInVectors.holdsForValue(argument));
  }

  List<List<ExprNodeDesc>> moving() {
    return movingPlaces.stream().map(this::shuffledArgumentsOf).collect(toList());
  }

  private List<ExprNodeDesc> shuffledArgumentsOf(int place) {
    return WindowSpec.argumentsOf(window.functions().get(place)).stream()
        .map(window::overTheShuffledRow)
        .collect(toList());
  }

  PrefixAggregate[] carried() throws HiveException {
    List<PrefixAggregate> carried = new ArrayList<>();
    for (Map.Entry<Integer, PrefixAggregate.Kind> each : kinds.entrySet()) {
      WindowFunctionDef function = window.functions().get(each.getKey());
      boolean numbers = each.getValue() == PrefixAggregate.Kind.NUMBER;
      carried.add(
          new PrefixAggregate(
              each.getKey(),
              each.getValue(),
              numbers ? "count" : function.getName(),
              numbers ? emptyList() : shuffledArgumentsOf(each.getKey())));
    }
    return carried.toArray(new PrefixAggregate[0]);
  }
}
