package io.unskew.rewrite.lower;

import static java.util.Objects.requireNonNull;

import io.unskew.hive.PlanSnapshot;
import io.unskew.hive.TezGraph;
import io.unskew.plan.Stage;
import io.unskew.exec.AddedOperator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.jspecify.annotations.Nullable;

/** The edits that together change one shuffle. This is the only place where a plan is changed. */
public final class Change {
  private final Stage stage;
  private final List<Edit> edits;
  private @Nullable PlanSnapshot before;

  public Change(Stage stage, List<Edit> edits) {
    this.stage = stage;
    this.edits = new ArrayList<>(edits);
  }

  public void rehearse() throws HiveException, IOException {
    for (Edit edit : edits) {
      for (AddedOperator<?> operator : edit.operators()) {
        operator.rehearse();
      }
    }
  }

  /** Applies all edits and checks the plan that they leave. If it throws, the plan is as before. */
  public void apply() {
    before = new PlanSnapshot(stage.vertices(), stage.graph());
    Set<String> flawsOfHivesOwn = flaws();
    try {
      edits.forEach(Edit::apply);
      Set<String> added = flaws();
      added.removeAll(flawsOfHivesOwn);
      if (!added.isEmpty()) {
        throw new IllegalStateException("The changed plan would not run: " + added);
      }
    } catch (RuntimeException | Error fault) {
      undo();
      throw fault;
    }
  }

  /** Puts back the plan as it was before {@link #apply}. */
  public void undo() {
    edits.forEach(Edit::undo);
    requireNonNull(before).restore();
  }

  private Set<String> flaws() {
    return stage.graph().map(TezGraph::flaws).orElseGet(HashSet::new);
  }
}
