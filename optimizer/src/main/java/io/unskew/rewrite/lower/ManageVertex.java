package io.unskew.rewrite.lower;

import io.unskew.hive.VertexManagers;
import io.unskew.plan.Shuffle;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.tez.dag.api.VertexManagerPluginDescriptor;

/**
 * Puts a vertex manager of ours in charge of a shuffle's reducers. It comes after any edit that
 * pins them.
 */
public final class ManageVertex implements Edit {
  private final Shuffle shuffle;
  private final int partitions;
  private final VertexManagerPluginDescriptor manager;
  private Runnable takingBack = () -> {};

  public ManageVertex(Shuffle shuffle, int partitions, VertexManagerPluginDescriptor manager) {
    this.shuffle = shuffle;
    this.partitions = partitions;
    this.manager = manager;
  }

  @Override
  public void apply() {
    BaseWork vertex = shuffle.node().work();
    shuffle.stage().graph().get().takeOver(vertex, partitions);
    VertexManagers managers = VertexManagers.of(shuffle.stage().task());
    managers.give(vertex, manager);
    takingBack = () -> managers.takeBack(vertex);
  }

  @Override
  public void undo() {
    takingBack.run();
  }
}
