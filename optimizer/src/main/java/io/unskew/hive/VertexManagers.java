package io.unskew.hive;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.tez.dag.api.Vertex;
import org.apache.tez.dag.api.VertexManagerPluginDescriptor;

/**
 * Gives vertices a manager of our own. Hive names only fixed ones, but it puts each vertex that it
 * builds into a map of its task's, and this map takes that one's place.
 */
public final class VertexManagers extends HashMap<BaseWork, Vertex> {
  private static final long serialVersionUID = 1L;

  private static final String FIELD = "workToVertex";

  private final transient IdentityHashMap<BaseWork, VertexManagerPluginDescriptor> managers =
      new IdentityHashMap<>();

  private VertexManagers() {}

  public static VertexManagers of(Task<?> dag) {
    Object present = ByName.getField(dag, FIELD);
    if (present instanceof VertexManagers) {
      return (VertexManagers) present;
    }
    VertexManagers own = new VertexManagers();
    ByName.setField(dag, FIELD, own);
    return own;
  }

  public void give(BaseWork vertex, VertexManagerPluginDescriptor manager) {
    managers.put(vertex, manager);
  }

  @Override
  public Vertex put(BaseWork work, Vertex vertex) {
    Optional.ofNullable(managers.get(work)).ifPresent(vertex::setVertexManagerPlugin);
    return super.put(work, vertex);
  }
}
