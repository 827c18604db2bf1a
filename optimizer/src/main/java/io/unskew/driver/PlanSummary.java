package io.unskew.driver;

import io.unskew.exec.Trait;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Changes;
import io.unskew.verdict.Rewrite;
import io.unskew.verdict.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Renders what a plan changes, from its parts. */
final class PlanSummary {
  private PlanSummary() {}

  static Changes of(ShufflePlan plan, boolean applied) {
    Optional<Rewrite> precaution =
        plan.manager().isPresent()
            ? Optional.of(Rewrite.SPLIT)
            : Optional.of(plan.remedy()).filter(unused -> plan.isPrecaution());
    List<String> effects = new ArrayList<>();
    int planned = plan.skew.before().reducers();
    if (plan.pinnedReducers().orElse(planned) != planned) {
      effects.add(
          Words.count(plan.pinnedReducers().getAsInt(), "reducer") + " instead of " + planned);
    }
    if (plan.addedShuffle().isPresent()) {
      effects.add("a further vertex");
    }
    if (plan.has(Trait.REPLAYS_COPIES)
        || plan.has(Trait.REPLAYS_ALL)
        || plan.tracksUnmatchedRows()) {
      effects.add("rows saved in the scratch folder");
    }
    plan.stitch().ifPresent(stitch -> effects.add(stitch.effect));
    return new Changes(applied, plan.rewrites(), precaution, effects, plan.partitionLimit());
  }
}
