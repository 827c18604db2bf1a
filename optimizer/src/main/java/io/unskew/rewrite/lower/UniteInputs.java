package io.unskew.rewrite.lower;

import io.unskew.hive.TezGraph;
import org.apache.hadoop.hive.ql.plan.BaseWork;

/** Lets {@code next} read from {@code second} as well as from {@code first}, as one input. */
public final class UniteInputs implements Edit {
  private final TezGraph graph;
  private final BaseWork first;
  private final BaseWork second;
  private final BaseWork next;

  public UniteInputs(TezGraph graph, BaseWork first, BaseWork second, BaseWork next) {
    this.graph = graph;
    this.first = first;
    this.second = second;
    this.next = next;
  }

  @Override
  public void apply() {
    graph.uniteInputs(first, second, next);
  }
}
