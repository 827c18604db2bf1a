package io.unskew.hive;

import static java.util.Collections.singletonList;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.TezEdgeProperty;
import org.apache.hadoop.hive.ql.plan.TezEdgeProperty.EdgeType;
import org.apache.hadoop.hive.ql.plan.TezWork;

/** Makes a reducer vertex that Hive did not plan, and puts it into the DAG. */
public final class AddedVertex {
  private static final int ADDED_VERTICES = 1000;

  private AddedVertex() {}

  /**
   * An empty vertex that reads what a new sink of {@code first} sends. Its name is unique among all
   * the statement's stages.
   */
  public static ReduceWork after(ReduceWork first, ReduceSinkDesc sink) {
    ReduceWork second =
        new ReduceWork(
            "Reducer "
                + (ADDED_VERTICES + Integer.parseInt(first.getName().replaceAll("\\D", ""))));
    sink.setOutputName(second.getName());
    second.setKeyDesc(sink.getKeySerializeInfo());
    second.setTagToValueDesc(new ArrayList<>(singletonList(sink.getValueSerializeInfo())));
    second.getTagToInput().put(0, first.getName());
    second.setNumReduceTasks(sink.getNumReducers());
    second.setLlapMode(first.getLlapMode());
    second.setGatheringStats(first.isGatheringStats());
    second.setReservedMemoryMB(first.getReservedMemoryMB());
    return second;
  }

  /**
   * Has {@code first} shuffle to {@code second}, which takes over its outputs, its unions and its
   * broadcast inputs.
   */
  public static void putAfter(BaseWork first, ReduceWork second, TezGraph graph) {
    TezWork dag = graph.dag;
    dag.add(second);
    graph.receivers(first).forEach(next -> renameInput(next, first.getName(), second.getName()));
    for (BaseWork next : new ArrayList<>(dag.getChildren(first))) {
      TezEdgeProperty edge = dag.getEdgeProperty(first, next);
      dag.disconnect(first, next);
      dag.connect(second, next, edge);
    }
    for (BaseWork source : new ArrayList<>(dag.getParents(first))) {
      TezEdgeProperty edge = dag.getEdgeProperty(source, first);
      if (!TezGraph.isShuffle(edge.getEdgeType())) {
        if (edge.getEdgeType() == EdgeType.BROADCAST_EDGE) {
          graph
              .verticesOf(source)
              .forEach(sender -> renameOutput(sender, first.getName(), second.getName()));
        }
        dag.disconnect(source, first);
        dag.connect(source, second, edge);
      }
    }
    dag.connect(first, second, new TezEdgeProperty(EdgeType.SIMPLE_EDGE));
  }

  private static void renameInput(BaseWork vertex, String from, String to) {
    for (BaseWork work : TezGraph.worksOf(vertex)) {
      if (work instanceof ReduceWork) {
        TezGraph.inputsOf(work).replaceAll((tag, name) -> name.equals(from) ? to : name);
      }
      for (Operator<?> operator : work.getAllOperators()) {
        if (operator.getConf() instanceof MapJoinDesc
            && ((MapJoinDesc) operator.getConf()).getParentToInput() != null) {
          Map<Integer, String> inputs =
              new HashMap<>(((MapJoinDesc) operator.getConf()).getParentToInput());
          inputs.replaceAll((position, name) -> name.equals(from) ? to : name);
          ((MapJoinDesc) operator.getConf()).setParentToInput(inputs);
        }
      }
    }
  }

  private static void renameOutput(BaseWork vertex, String from, String to) {
    vertex.getAllOperators().stream()
        .map(Operator::getConf)
        .filter(ReduceSinkDesc.class::isInstance)
        .map(ReduceSinkDesc.class::cast)
        .filter(sink -> from.equals(sink.getOutputName()))
        .forEach(sink -> sink.setOutputName(to));
  }
}
