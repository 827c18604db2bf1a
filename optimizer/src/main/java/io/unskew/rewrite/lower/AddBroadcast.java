package io.unskew.rewrite.lower;

import io.unskew.hive.TezGraph;
import org.apache.hadoop.hive.ql.plan.BaseWork;

/** Adds an edge on which every task of one vertex gets all that another sends. */
public final class AddBroadcast implements Edit {
  private final TezGraph graph;
  private final BaseWork from;
  private final BaseWork to;

  public AddBroadcast(TezGraph graph, BaseWork from, BaseWork to) {
    this.graph = graph;
    this.from = from;
    this.to = to;
  }

  @Override
  public void apply() {
    graph.broadcast(from, to);
  }
}
