package io.unskew.rewrite.lower;

import io.unskew.hive.PlanSnapshot;
import io.unskew.hive.TezGraph;
import io.unskew.plan.Stage;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * Keeps a fault in the middle of an edit from failing the query. Hive's vectorizer can throw, and a
 * build of Hive can lack a method, after some operators have been rewired. No rule or pass relies
 * on this.
 */
public final class PlanTransaction {
  private PlanTransaction() {}

  /** Some changes to a stage's vertices, edges and operators. */
  public interface Edits {
    void apply() throws HiveException, IOException;
  }

  /** Applies the edits and checks the DAG that they leave. If it throws, the plan is as before. */
  public static void run(Stage stage, Edits edits) throws HiveException, IOException {
    PlanSnapshot before = new PlanSnapshot(stage.vertices(), stage.graph());
    Set<String> flawsOfHivesOwn = flawsOf(stage);
    try {
      edits.apply();
      Set<String> added = flawsOf(stage);
      added.removeAll(flawsOfHivesOwn);
      if (!added.isEmpty()) {
        throw new IllegalStateException("The changed plan would not run: " + added);
      }
    } catch (HiveException | IOException | RuntimeException | Error fault) {
      before.restore();
      throw fault;
    }
  }

  private static Set<String> flawsOf(Stage stage) {
    return stage.graph().map(TezGraph::flaws).orElseGet(HashSet::new);
  }
}
