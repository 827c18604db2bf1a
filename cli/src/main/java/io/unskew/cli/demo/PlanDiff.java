package io.unskew.cli.demo;

import com.github.difflib.DiffUtils;
import com.github.difflib.patch.AbstractDelta;
import java.util.ArrayList;
import java.util.List;

/** Two plans as one outline, with "-" before the lines that went and "+" before those that came. */
final class PlanDiff {
  private PlanDiff() {}

  static List<String> between(List<String> stockPlan, List<String> changedPlan) {
    List<String> before = PlanOutline.of(stockPlan);
    List<String> after = PlanOutline.of(changedPlan);
    List<String> diff = new ArrayList<>();
    int shown = 0;
    // A new operator indents all below it, which is no change to those.
    for (AbstractDelta<String> change :
        DiffUtils.diff(before, after, (one, other) -> one.strip().equals(other.strip()))
            .getDeltas()) {
      int position = change.getTarget().getPosition();
      diff.addAll(marked("  ", after.subList(shown, position)));
      diff.addAll(marked("- ", change.getSource().getLines()));
      diff.addAll(marked("+ ", change.getTarget().getLines()));
      shown = position + change.getTarget().size();
    }
    diff.addAll(marked("  ", after.subList(shown, after.size())));
    return diff;
  }

  private static List<String> marked(String mark, List<String> lines) {
    return lines.stream().map(line -> mark + line).toList();
  }
}
