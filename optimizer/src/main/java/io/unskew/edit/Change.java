package io.unskew.edit;

import io.unskew.hive.PlanSnapshot;
import io.unskew.hive.TezGraph;
import io.unskew.plan.Stage;
import io.unskew.runtime.AddedOperator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** The edits that together change one shuffle. This is the only place where a plan is changed. */
public final class Change {
  private final Stage stage;
  private final List<Edit> edits;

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
    PlanSnapshot before = new PlanSnapshot(stage.vertices(), stage.graph());
    Set<String> flawsOfHivesOwn = flaws();
    try {
      edits.forEach(Edit::apply);
      Set<String> added = flaws();
      added.removeAll(flawsOfHivesOwn);
      if (!added.isEmpty()) {
        throw new IllegalStateException("The changed plan would not run: " + added);
      }
    } catch (RuntimeException | Error fault) {
      before.restore();
      throw fault;
    }
  }

  private Set<String> flaws() {
    return stage.graph().map(TezGraph::flaws).orElseGet(HashSet::new);
  }
}
