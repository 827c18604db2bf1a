package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.TezGraph;
import io.unskew.hive.Wiring;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.MergeJoinWork;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.TezEdgeProperty;
import org.apache.hadoop.hive.ql.plan.TezEdgeProperty.EdgeType;
import org.apache.hadoop.hive.ql.plan.TezWork;
import org.apache.hadoop.hive.ql.plan.UnionWork;
import org.jspecify.annotations.Nullable;

/** A Tez DAG. */
class TezStage implements Stage {
  private final Task<?> task;
  private final TezWork dag;

  TezStage(Task<?> task, TezWork dag) {
    this.task = task;
    this.dag = dag;
  }

  @Override
  public Task<?> task() {
    return task;
  }

  @Override
  public Optional<TezGraph> graph() {
    return Optional.of(new TezGraph(dag));
  }

  @Override
  public List<BaseWork> vertices() {
    return dag.getAllWork();
  }

  @Override
  public List<PlanNode> consumers() {
    List<PlanNode> consumers = new ArrayList<>();
    for (BaseWork work : dag.getAllWork()) {
      BaseWork main = TezGraph.mainWork(work);
      if (main instanceof ReduceWork) {
        Operator<?> root = ((ReduceWork) main).getReducer();
        // A join that merges two aggregations stands below them.
        Operator<?> first =
            Stream.concat(Stream.of(root), Wiring.below(root).stream())
                .filter(operator -> isShuffleJoin(operator.getConf()))
                .findFirst()
                .orElse(root);
        consumers.add(new PlanNode(work, first));
      }
    }
    return consumers;
  }

  private static boolean isShuffleJoin(OperatorDesc desc) {
    return desc instanceof CommonMergeJoinDesc
        || (desc instanceof MapJoinDesc && ((MapJoinDesc) desc).isDynamicPartitionHashJoin());
  }

  @Override
  public String nameOf(PlanNode node) {
    return node.work().getName();
  }

  @Override
  public List<PlanNode> sinksFeeding(PlanNode consumer, int position) {
    return source(consumer, position)
        .map(source -> sinksOf(source, consumer.work().getName()))
        .orElse(emptyList());
  }

  @Override
  public Optional<PlanNode> reducerFedBy(Operator<?> sink) {
    return Optional.of(sink.getConf())
        .filter(ReduceSinkDesc.class::isInstance)
        .map(desc -> dag.getWorkMap().get(((ReduceSinkDesc) desc).getOutputName()))
        .filter(work -> TezGraph.mainWork(work) instanceof ReduceWork)
        .map(work -> new PlanNode(work, ((ReduceWork) TezGraph.mainWork(work)).getReducer()));
  }

  /** Goes by the edge's name, since broadcast sinks may share a shuffle sink's tag. */
  private Optional<BaseWork> source(PlanNode consumer, int position) {
    String name = sourceName(consumer, position);
    return sources(consumer.work()).stream()
        .filter(source -> source.getName().equals(name))
        .findFirst();
  }

  private static @Nullable String sourceName(PlanNode consumer, int position) {
    OperatorDesc desc = consumer.desc();
    boolean hashJoin = desc instanceof MapJoinDesc && !(desc instanceof CommonMergeJoinDesc);
    if (hashJoin && position != ((MapJoinDesc) desc).getPosBigTable()) {
      return ((MapJoinDesc) desc).getParentToInput().get(position);
    }
    if (!(consumer.mainWork() instanceof ReduceWork) || consumer.parent().isPresent()) {
      return null;
    }
    Map<Integer, String> inputs = ((ReduceWork) consumer.mainWork()).getTagToInput();
    return desc instanceof CommonMergeJoinDesc || inputs.size() != 1
        ? inputs.get(position)
        : inputs.values().iterator().next();
  }

  /** Empty unless every member of a union has a sink: rerouting only some would lose rows. */
  private List<PlanNode> sinksOf(BaseWork source, String destination) {
    List<PlanNode> sinks = new ArrayList<>();
    if (source instanceof UnionWork) {
      for (BaseWork member : dag.getChildren(source)) {
        if (dag.getEdgeType(source, member) == EdgeType.CONTAINS) {
          List<PlanNode> ofMember = sinksOf(member, destination);
          if (ofMember.isEmpty()) {
            return ofMember;
          }
          sinks.addAll(ofMember);
        }
      }
    }
    for (Operator<?> operator : source.getAllOperators()) {
      if (operator.getConf() instanceof ReduceSinkDesc
          && destination.equals(((ReduceSinkDesc) operator.getConf()).getOutputName())) {
        sinks.add(new PlanNode(source, operator));
      }
    }
    return sinks;
  }

  /** The vertices and unions that send rows to {@code work}. */
  private List<BaseWork> sources(BaseWork work) {
    return dag.getParents(work).stream()
        .filter(parent -> dag.getEdgeType(parent, work) != EdgeType.CONTAINS)
        .collect(toList());
  }

  @Override
  public boolean readsOneSortedShuffle(PlanNode consumer) {
    TezGraph graph = new TezGraph(dag);
    return consumer.work() instanceof ReduceWork
        && graph.hasOnlySortedShuffles(consumer.work())
        && graph.shuffleInputsOf(consumer.work()).size() == 1;
  }

  @Override
  public void check(Shuffle join) throws Refused {
    BaseWork vertex = join.node().work();
    Refusal.SORT_MERGE.unless(
        !(vertex instanceof MergeJoinWork) || ((MergeJoinWork) vertex).getBaseWorkList().isEmpty());
    Refusal.FORWARDED.unless(!feedsOneToOne(vertex));
    Set<BaseWork> shuffled = new HashSet<>();
    join.inputs().forEach(input -> source(join.node(), input.position()).ifPresent(shuffled::add));
    for (BaseWork source : sources(vertex)) {
      Refusal.BUCKET_JOIN_FOLLOWS.unless(
          shuffled.contains(source) || dag.getEdgeType(source, vertex) == EdgeType.BROADCAST_EDGE);
    }
    Refusal.UNKNOWN_SHAPE.unless(
        shuffled.size() == join.inputs().size()
            && shuffled.stream()
                .allMatch(source -> TezGraph.isShuffle(dag.getEdgeType(source, vertex)))
            && shuffled.stream().anyMatch(source -> canPinThrough(source, vertex)),
        "an edge that is no plain shuffle");
  }

  private boolean feedsOneToOne(BaseWork vertex) {
    return dag.getChildren(vertex).stream()
            .anyMatch(child -> dag.getEdgeType(vertex, child) == EdgeType.ONE_TO_ONE_EDGE)
        || dag.getParents(vertex).stream()
            .filter(parent -> dag.getEdgeType(parent, vertex) == EdgeType.CONTAINS)
            .anyMatch(this::feedsOneToOne);
  }

  /** Hive sets no vertex manager for an unsorted edge that comes from a union. */
  private boolean canPinThrough(BaseWork source, BaseWork vertex) {
    return dag.getEdgeType(source, vertex) == EdgeType.SIMPLE_EDGE
        || !(source instanceof UnionWork);
  }

  @Override
  public Reducers reducers(PlanNode consumer, HiveConf conf, InputSize size) {
    ReduceWork work = (ReduceWork) consumer.mainWork();
    boolean fixed = Reducers.isFixedIn(conf);
    return work.isAutoReduceParallelism()
        ? new Reducers(work.getMinReduceTasks(), work.getMaxReduceTasks(), fixed)
        : new Reducers(work.getNumReduceTasks(), work.getNumReduceTasks(), fixed);
  }

  /**
   * Without a vertex manager of its own, a vertex inherits {@code
   * tez.shuffle-vertex-manager.enable.auto-parallel} from the application master, whose settings
   * cannot be seen from here. So every pinned vertex gets one.
   */
  @Override
  public void pin(PlanNode consumer, int reducers, HiveConf conf) {
    for (BaseWork source : sources(consumer.work())) {
      TezEdgeProperty edge = dag.getEdgeProperty(source, consumer.work());
      if (edge.getEdgeType() == EdgeType.SIMPLE_EDGE) {
        HiveCompat.forbidMerging(edge, reducers, conf);
      } else if (edge.getEdgeType() == EdgeType.CUSTOM_SIMPLE_EDGE) {
        edge.setSlowStart(false);
      }
    }
    TezGraph.fixTasks(consumer.work(), reducers);
  }
}
