package io.unskew.remedy.ranges;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.unskew.plan.Types;
import io.unskew.plan.WindowSpec;
import io.unskew.remedy.ranges.task.PrefixAggregate;
import io.unskew.rewrite.vector.SameInVectors;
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

  private final WindowSpec window;
  private final boolean vectorized;
  private final List<Integer> movingPlaces = new ArrayList<>();
  private final Map<Integer, PrefixAggregate.Kind> kinds = new TreeMap<>();

  /** Refuses a function that it cannot put together from ranges. */
  WindowNeeds(WindowSpec window) throws Refused {
    this.window = window;
    this.vectorized = window.isVectorized();
    for (int place = 0; place < window.functions().size(); place++) {
      WindowFunctionDef function = window.functions().get(place);
      add(place, function);
      Refusal.FRAME_TOO_WIDE.unless(
          Math.max(rowsBefore, rowsAfter) <= (isOrdered() ? MOST_NEIGHBOURS : 0),
          function.getName());
    }
    // A dense rank copies a row of each key to all later ranges. Such a row would come a second
    // time as a neighbour, and be missing from a total of the whole partition.
    Refusal.NEEDS_WHOLE_PARTITION.unless(
        !ranksDensely
            || (neighbours() == 0
                && movingPlaces.isEmpty()
                && !kinds.containsValue(PrefixAggregate.Kind.WHOLE)),
        "dense_rank beside lag, lead or a frame that is not a running one");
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
    Refusal.NEEDS_WHOLE_PARTITION.unless(!function.isDistinct(), name + " with DISTINCT");
    if (name.equals("row_number") || (name.equals("rank") && isOrdered())) {
      kinds.put(place, PrefixAggregate.Kind.NUMBER);
    } else if (name.equals("dense_rank") && isOrdered()) {
      ranksDensely = true;
    } else if (name.equals("lag")) {
      rowsBefore = Math.max(rowsBefore, distanceOf(name, arguments));
    } else if (name.equals("lead")) {
      rowsAfter = Math.max(rowsAfter, distanceOf(name, arguments));
    } else {
      Refusal.NEEDS_WHOLE_PARTITION.unless(
          name.matches("sum|count|min|max|avg|first_value|last_value"), name);
      addAggregate(place, name, function.getWindowFrame(), arguments);
    }
  }

  private static int distanceOf(String name, List<ExprNodeDesc> arguments) throws Refused {
    Object distance =
        arguments.size() < 2
            ? Integer.valueOf(1)
            : arguments.get(1) instanceof ExprNodeConstantDesc
                ? ((ExprNodeConstantDesc) arguments.get(1)).getValue()
                : null;
    if (!(distance instanceof Integer)) {
      throw new Refused(Refusal.FRAME_TOO_WIDE, name + " by a computed distance");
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
                    Types.isFloating(argument.getTypeInfo())
                        || (adds && argument.getTypeString().matches("string|.*char.*|timestamp")));
    addsFloatingNumbers |= floating;
    // A total that overflows would pass for no rows at all.
    String call =
        name + " of " + arguments.stream().map(ExprNodeDesc::getTypeString).collect(joining(", "));
    Refusal.INEXACT_IN_PARTS.unless(
        !adds || !SameInVectors.mayOverflowASum(arguments.get(0)), call);
    addFrame(name, frame);
    // Hive averages bigints as doubles row by row, and vectorized in a sum that wraps around.
    boolean averagesBigints =
        name.equals("avg") && arguments.get(0).getTypeString().equals("bigint");
    if (frame.isStartUnbounded()) {
      Refusal.INEXACT_IN_PARTS.unless(!(averagesBigints && vectorized), call);
      checkSameRowByRow(name, arguments);
      addCarried(place, name, frame.isEndUnbounded(), floating);
      // An average is summed as a double, which four million large ints already round.
      roundsAWholeTotal |=
          adds
              && frame.isEndUnbounded()
              && (floating
                  || (name.equals("avg") && arguments.get(0).getTypeString().matches("(big)?int")));
    } else if (adds) {
      // A seed row would never be in a frame that starts after its row.
      Refusal.FRAME_TOO_WIDE.unless(
          !frame.getStart().isFollowing(), name + " from a FOLLOWING row");
      // Hive subtracts the rows that leave a frame, so one NaN or huge number marks all later rows.
      Refusal.INEXACT_IN_PARTS.unless(!floating && !(averagesBigints && !vectorized), call);
      checkSameRowByRow(name, arguments);
      movingPlaces.add(place);
    }
  }

  private void addFrame(String name, WindowFrameDef frame) throws Refused {
    for (BoundaryDef end : Arrays.asList(frame.getStart(), frame.getEnd())) {
      if (!end.isUnbounded() && !end.isCurrentRow()) {
        Refusal.FRAME_TOO_WIDE.unless(
            frame.getWindowType() == WindowType.ROWS, name + " over a RANGE with a distance");
        rowsBefore = Math.max(rowsBefore, end.isPreceding() ? end.getAmt() : 0);
        rowsAfter = Math.max(rowsAfter, end.isFollowing() ? end.getAmt() : 0);
      }
    }
    Refusal.FRAME_TOO_WIDE.unless(
        WindowSpec.isWhole(frame) || (isOrdered() && !frame.isEndUnbounded()),
        name + (isOrdered() ? " up to UNBOUNDED FOLLOWING" : " without ORDER BY"));
  }

  /** Which of two equal or unordered numbers a minimum keeps depends on their order. */
  private void addCarried(int place, String name, boolean whole, boolean floating) throws Refused {
    Refusal.NEEDS_WHOLE_PARTITION.unless(
        name.matches("sum|count|min|max") || (name.equals("avg") && whole),
        name + " from UNBOUNDED PRECEDING");
    Refusal.INEXACT_IN_PARTS.unless(
        !floating || !name.matches("min|max"), name + " of a floating-point number");
    kinds.put(place, whole ? PrefixAggregate.Kind.WHOLE : PrefixAggregate.Kind.RUNNING);
  }

  /** The totals are computed row by row, also for a vectorized window. */
  private void checkSameRowByRow(String name, List<ExprNodeDesc> arguments) throws Refused {
    for (ExprNodeDesc argument : arguments) {
      Refusal.NEEDS_WHOLE_PARTITION.unless(
          argument.getTypeInfo() instanceof PrimitiveTypeInfo, name + " of a complex value");
      Refusal.NEEDS_WHOLE_PARTITION.unless(
          !vectorized
              || argument instanceof ExprNodeColumnDesc
              || SameInVectors.holdsForValue(argument),
          name + " of an expression that Hive may compute otherwise in vectors");
    }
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
