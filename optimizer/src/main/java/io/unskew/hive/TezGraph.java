package io.unskew.hive;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.MergeJoinWork;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.TezEdgeProperty;
import org.apache.hadoop.hive.ql.plan.TezEdgeProperty.EdgeType;
import org.apache.hadoop.hive.ql.plan.TezWork;
import org.apache.hadoop.hive.ql.plan.UnionWork;

/** The one door through which a Tez DAG's edges are read and changed. */
public final class TezGraph {
  final TezWork dag;

  public TezGraph(TezWork dag) {
    this.dag = dag;
  }

  /** How many inputs and outputs the vertices have at most, their files included. */
  int inputsAndOutputs() {
    return dag.getAllWork().stream().mapToInt(vertex -> 2 + 2 * receivers(vertex).size()).sum();
  }

  int operators() {
    return dag.getAllWork().stream().mapToInt(vertex -> vertex.getAllOperators().size()).sum();
  }

  public boolean isInUnion(BaseWork vertex) {
    return dag.getParents(vertex).stream().anyMatch(parent -> contains(parent, vertex));
  }

  /** Tez allows one edge between two vertices, and no cycle. */
  public boolean canConnect(BaseWork from, BaseWork to) {
    return !receivers(from).contains(to)
        && !Cycles.reaches(to, from, this::waitingFor)
        && waitsForItsSources(to);
  }

  /** The named vertex, if {@code vertex} shuffles to it and a union may take its place there. */
  public Optional<BaseWork> reducerAfter(BaseWork vertex, String name) {
    return dag.getChildren(vertex).stream()
        .filter(child -> child.getName().equals(name) && isShuffle(dag.getEdgeType(vertex, child)))
        .filter(next -> mainWork(next) instanceof ReduceWork)
        .filter(next -> inputsOf(next).containsValue(vertex.getName()))
        .filter(next -> isPlainMergeJoin(next) || readsOnly(vertex, next))
        .findFirst();
  }

  private static boolean isPlainMergeJoin(BaseWork vertex) {
    return vertex instanceof MergeJoinWork
        && ((MergeJoinWork) vertex).getBaseWorkList().isEmpty()
        && ((ReduceWork) mainWork(vertex)).getReducer().getConf() instanceof CommonMergeJoinDesc;
  }

  private boolean readsOnly(BaseWork source, BaseWork reducer) {
    return reducer instanceof ReduceWork
        && !(((ReduceWork) reducer).getReducer().getConf() instanceof JoinDesc)
        && inputsOf(reducer).size() == 1
        && dag.getParents(reducer).stream().allMatch(p -> p.equals(source) || contains(p, reducer));
  }

  static Map<Integer, String> inputsOf(BaseWork reducer) {
    return ((ReduceWork) mainWork(reducer)).getTagToInput();
  }

  public static boolean isShuffle(EdgeType type) {
    return type == EdgeType.SIMPLE_EDGE || type == EdgeType.CUSTOM_SIMPLE_EDGE;
  }

  public void broadcast(BaseWork from, BaseWork to) {
    dag.connect(from, to, new TezEdgeProperty(EdgeType.BROADCAST_EDGE));
  }

  /** Lets {@code next} read from {@code second} as well as from {@code first}, as one input. */
  public void uniteInputs(BaseWork first, BaseWork second, BaseWork next) {
    UnionWork union = new UnionWork(unusedUnionName());
    TezEdgeProperty shuffle = dag.getEdgeProperty(first, next);
    dag.add(union);
    dag.disconnect(first, next);
    dag.connect(union, first, new TezEdgeProperty(EdgeType.CONTAINS));
    dag.connect(union, second, new TezEdgeProperty(EdgeType.CONTAINS));
    dag.connect(union, next, shuffle);
    inputsOf(next).replaceAll((tag, name) -> name.equals(first.getName()) ? union.getName() : name);
  }

  /** The name of the vertex or union from which a reducer reads the input with this tag. */
  public static String inputName(BaseWork reducer, int tag) {
    return requireNonNull(inputsOf(reducer).get(tag));
  }

  /** Returns a step that puts back the vertices and edges as they are now. */
  Runnable remember() {
    List<BaseWork> vertices = dag.getAllWork();
    List<Runnable> connecting = new ArrayList<>();
    for (BaseWork from : vertices) {
      for (BaseWork to : dag.getChildren(from)) {
        TezEdgeProperty edge = dag.getEdgeProperty(from, to);
        connecting.add(ByName.remember(edge));
        connecting.add(() -> dag.connect(from, to, edge));
      }
    }
    return () -> {
      // Unsorted, since a cycle may be what is being undone.
      List<BaseWork> all = new ArrayList<>(dag.getAllWorkUnsorted());
      all.forEach(
          from -> new ArrayList<>(dag.getChildren(from)).forEach(to -> dag.disconnect(from, to)));
      all.stream().filter(added -> !vertices.contains(added)).forEach(dag::remove);
      connecting.forEach(Runnable::run);
    };
  }

  /** What would make Tez refuse the DAG, or a task find no edge for its rows. */
  public Set<String> flaws() {
    Set<String> flaws = new TreeSet<>();
    Cycles.among(dag.getAllWorkUnsorted(), this::waitingFor)
        .forEach(vertex -> flaws.add(vertex.getName() + " waits for itself"));
    for (BaseWork vertex : dag.getAllWorkUnsorted()) {
      List<BaseWork> receivers = receivers(vertex);
      Set<String> names = receivers.stream().map(BaseWork::getName).collect(toSet());
      if (names.size() < receivers.size()) {
        flaws.add(vertex.getName() + " has two edges to one vertex");
      }
      for (Operator<?> operator : vertex.getAllOperators()) {
        if (operator.getIsReduceSink() && !names.contains(operator.getReduceOutputName())) {
          flaws.add(vertex.getName() + " has no edge to " + operator.getReduceOutputName());
        }
      }
      Set<String> sources = dag.getParents(vertex).stream().map(BaseWork::getName).collect(toSet());
      worksOf(vertex).stream()
          .filter(ReduceWork.class::isInstance)
          .flatMap(work -> inputsOf(work).values().stream())
          .filter(input -> !sources.contains(input))
          .forEach(input -> flaws.add(vertex.getName() + " has no edge from " + input));
    }
    return flaws;
  }

  /** The vertices and unions that shuffle rows to a reducer. */
  public List<String> shuffleInputsOf(BaseWork reducer) {
    return dag.getParents(reducer).stream()
        .filter(
            source ->
                isShuffle(dag.getEdgeType(source, reducer))
                    || dag.getEdgeType(source, reducer) == EdgeType.ONE_TO_ONE_EDGE)
        .map(BaseWork::getName)
        .collect(toList());
  }

  /** Each member of a union counts. */
  public int verticesThatShuffleTo(BaseWork reducer) {
    return shuffleInputsOf(reducer).stream()
        .mapToInt(input -> verticesOf(requireNonNull(dag.getWorkMap().get(input))).size())
        .sum();
  }

  List<BaseWork> verticesOf(BaseWork input) {
    return input instanceof UnionWork
        ? dag.getChildren(input).stream()
            .filter(member -> contains(input, member))
            .flatMap(member -> verticesOf(member).stream())
            .collect(toList())
        : singletonList(input);
  }

  /** Whether all that follow a vertex wait until its number of tasks is final, and can take any. */
  public boolean mayChangeItsTasks(BaseWork vertex) {
    return receivers(vertex).stream().allMatch(this::waitsForItsSources);
  }

  /**
   * Tez's managers of a plain scan and of a reducer start no task before each source's number of
   * tasks is final. Hive's manager of a bucket join starts at once, and its tasks would then wait
   * for too many inputs or read too few. A sort-merge-bucket join has it with no edge to show it.
   */
  private boolean waitsForItsSources(BaseWork vertex) {
    boolean hasTezsManager =
        mainWork(vertex) instanceof ReduceWork
            || (vertex instanceof MapWork
                && !TezWork.VertexType.isCustomInputType(dag.getVertexType(vertex)));
    return hasTezsManager
        && dag.getParents(vertex).stream()
            .map(parent -> dag.getEdgeType(parent, vertex))
            .allMatch(
                type ->
                    isShuffle(type)
                        || type == EdgeType.BROADCAST_EDGE
                        || type == EdgeType.CONTAINS);
  }

  /**
   * Whether all of a reducer's edges are sorted shuffles, apart from broadcasts and the edges of
   * its unions.
   */
  public boolean hasOnlySortedShuffles(BaseWork reducer) {
    return dag.getParents(reducer).stream()
        .map(parent -> dag.getEdgeType(parent, reducer))
        .allMatch(
            type ->
                type == EdgeType.SIMPLE_EDGE
                    || type == EdgeType.BROADCAST_EDGE
                    || type == EdgeType.CONTAINS);
  }

  /** Not from a union, for which Hive sets no vertex manager that would keep Tez from merging. */
  public boolean hasOneUnsortedShuffle(BaseWork reducer) {
    List<BaseWork> sources = dag.getParents(reducer);
    return sources.size() == 1
        && !(sources.get(0) instanceof UnionWork)
        && dag.getEdgeType(sources.get(0), reducer) == EdgeType.CUSTOM_SIMPLE_EDGE;
  }

  /** Leaves a reducer to a manager of ours, which Hive would replace if an edge asked for Tez's. */
  public void takeOver(BaseWork reducer, int partitions) {
    for (String source : shuffleInputsOf(reducer)) {
      TezEdgeProperty edge = dag.getEdgeProperty(dag.getWorkMap().get(source), reducer);
      ByName.setField(edge, "isAutoReduce", false);
      edge.setSlowStart(true);
    }
    fixTasks(reducer, partitions);
  }

  /** How many partitions the sinks write for a reducer, before Tez merges any. */
  public static int partitionsOf(BaseWork reducer) {
    ReduceWork work = (ReduceWork) mainWork(reducer);
    return work.isAutoReduceParallelism() ? work.getMaxReduceTasks() : work.getNumReduceTasks();
  }

  public static void fixTasks(BaseWork reducer, int tasks) {
    ReduceWork work = (ReduceWork) mainWork(reducer);
    work.setAutoReduceParallelism(false);
    work.setNumReduceTasks(tasks);
    // Hive puts a lone reducer into the application master, which has no room for more.
    work.setUberMode(work.getUberMode() && tasks == 1);
  }

  private String unusedUnionName() {
    Set<String> used = dag.getAllWork().stream().map(BaseWork::getName).collect(toSet());
    return IntStream.iterate(used.size() + 1, number -> number + 1)
        .mapToObj(number -> "Union " + number)
        .filter(name -> !used.contains(name))
        .findFirst()
        .get();
  }

  private List<BaseWork> waitingFor(BaseWork vertex) {
    return Stream.concat(receivers(vertex).stream(), prunedBy(vertex).stream()).collect(toList());
  }

  /** The vertices that get rows from {@code vertex}, also through its unions. */
  List<BaseWork> receivers(BaseWork vertex) {
    return Stream.concat(
            dag.getChildren(vertex).stream().filter(child -> !contains(vertex, child)),
            dag.getParents(vertex).stream()
                .filter(parent -> contains(parent, vertex))
                .flatMap(union -> receivers(union).stream()))
        .collect(toList());
  }

  /**
   * The scans that wait for {@code vertex} to say which partitions they need. No edge shows this.
   */
  private List<BaseWork> prunedBy(BaseWork vertex) {
    return dag.getAllWorkUnsorted().stream()
        .filter(
            other -> {
              BaseWork main = mainWork(other);
              return main instanceof MapWork
                  && ((MapWork) main).getEventSourceTableDescMap().containsKey(vertex.getName());
            })
        .collect(toList());
  }

  /** The work that holds a vertex's operators; a merge join's vertex wraps it. */
  public static BaseWork mainWork(BaseWork vertex) {
    return vertex instanceof MergeJoinWork ? ((MergeJoinWork) vertex).getMainWork() : vertex;
  }

  /** The main work, and those that a sort-merge join runs beside it in the same tasks. */
  public static List<BaseWork> worksOf(BaseWork vertex) {
    List<BaseWork> works = new ArrayList<>(singletonList(mainWork(vertex)));
    if (vertex instanceof MergeJoinWork) {
      works.addAll(((MergeJoinWork) vertex).getBaseWorkList());
    }
    return works;
  }

  private boolean contains(BaseWork union, BaseWork member) {
    return dag.getEdgeType(union, member) == EdgeType.CONTAINS;
  }
}
