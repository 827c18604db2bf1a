package io.unskew.rewrite.lower;

import io.unskew.exec.meter.LoadMeter;
import io.unskew.hive.TezGraph;
import io.unskew.hive.Wiring;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Stage;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Has each task of some reducers leave a note of its load in a folder. */
public final class Meters {
  private Meters() {}

  /** It comes after all other changes to the stage. */
  public static void add(Stage stage, Map<PlanNode, Path> foldersByReducer)
      throws HiveException, IOException {
    TezGraph graph = stage.graph().get();
    PlanTransaction.run(
        stage,
        () ->
            foldersByReducer.forEach(
                (consumer, folder) -> {
                  LoadMeter meter =
                      new LoadMeter(
                          consumer.operator(), graph.shuffleInputsOf(consumer.work()), folder);
                  // As a task would get it, so that a build on which that fails is found here.
                  Wiring.copy(meter);
                  consumer.work().addDummyOp(meter);
                }));
  }
}
