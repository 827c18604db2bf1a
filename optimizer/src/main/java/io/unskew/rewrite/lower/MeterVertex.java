package io.unskew.rewrite.lower;

import io.unskew.hive.TezGraph;
import io.unskew.hive.Wiring;
import io.unskew.plan.PlanNode;
import io.unskew.exec.meter.LoadMeter;
import org.apache.hadoop.fs.Path;

/**
 * Has each task of a reducer leave a note of its load in a folder. It comes after all other edits.
 */
public final class MeterVertex implements Edit {
  private final TezGraph graph;
  private final PlanNode consumer;
  private final Path folder;

  public MeterVertex(TezGraph graph, PlanNode consumer, Path folder) {
    this.graph = graph;
    this.consumer = consumer;
    this.folder = folder;
  }

  @Override
  public void apply() {
    LoadMeter meter =
        new LoadMeter(consumer.operator(), graph.shuffleInputsOf(consumer.work()), folder);
    // As a task would get it, so that a build on which that fails is found here.
    Wiring.copy(meter);
    consumer.work().addDummyOp(meter);
  }
}
