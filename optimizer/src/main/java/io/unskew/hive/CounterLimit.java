package io.unskew.hive;

/** Tez fails a DAG with too many counters, and can be set to keep some for each end of an edge. */
public final class CounterLimit {
  /** More than all of Tez's task counters and shuffle errors. */
  private static final int COUNTERS_OF_AN_END = 50;

  private static final int GROUPS_OF_AN_END = 2;

  private final TezSettings tez;

  public CounterLimit(TezSettings tez) {
    this.tez = tez;
  }

  public boolean allows(TezGraph graph, int addedEdges) {
    if (addedEdges == 0
        || !Boolean.parseBoolean(tez.get("tez.task.generate.counters.per.io", ""))) {
      return true;
    }
    int ends = graph.inputsAndOutputs() + 2 * addedEdges;
    return ends * COUNTERS_OF_AN_END + graph.operators()
            <= limit("tez.counters.max", "mapreduce.job.counters.max", 1200)
        && ends * GROUPS_OF_AN_END
            <= limit("tez.counters.max.groups", "mapreduce.job.counters.groups.max", 500);
  }

  /** Hive hands Tez the limits of MapReduce, unless it has its own. */
  private int limit(String ofTez, String ofMapReduce, int byDefault) {
    return Integer.parseInt(tez.get(ofTez, tez.get(ofMapReduce, Integer.toString(byDefault))));
  }
}
