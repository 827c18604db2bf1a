package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.exec.rows.KeyFormat;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.TezGraph;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;

/**
 * Rows that sinks partition by a key and send to reducers, and the {@link Consumer} that gets them.
 */
public final class Shuffle {
  private final Stage stage;
  private final PlanNode node;
  private final UpstreamChanges upstream;
  private final Consumer consumer;
  private final List<ShuffleInput> inputs = new ArrayList<>();
  private final Writes writes;

  /** Read all of a stage's shuffles before changing any, since a change adds operators. */
  private Shuffle(Stage stage, PlanNode consumerRoot, UpstreamChanges upstream) {
    this.stage = stage;
    this.node = consumerRoot;
    this.upstream = upstream;
    this.consumer = Consumer.of(this);
    for (int position = 0; position < consumer.inputs(); position++) {
      inputs.add(new ShuffleInput(stage, node, position, consumer, upstream));
    }
    this.writes = new Writes(this);
  }

  /**
   * The shuffle that has just been added behind this one, and whose reducers begin with {@code
   * root}.
   */
  public Shuffle addedAt(Operator<?> root) {
    return new Shuffle(
        stage,
        stage.consumers().stream().filter(each -> each.operator().equals(root)).findFirst().get(),
        upstream);
  }

  /** The same for one that is not in Hive's plan, to be judged and never changed. */
  public Shuffle previewOf(Operator<?> sink, Operator<?> root) {
    return new Shuffle(new PreviewStage(stage, node.at(sink), root), node.at(root), upstream);
  }

  /** Every join, since estimates can be far too low, and the other shuffles that look large. */
  public static List<Shuffle> worthALook(Stage stage, long minRows) {
    UpstreamChanges upstream = new UpstreamChanges();
    return stage.consumers().stream()
        .filter(root -> root.isJoin() || mayBeLarge(stage.sinksFeeding(root, 0), minRows))
        .map(root -> new Shuffle(stage, root, upstream))
        .filter(shuffle -> shuffle.isJoin() || shuffle.estimatedRows() >= minRows)
        .collect(toList());
  }

  /** A top-n sink sends few rows, whatever Hive estimates. On MapReduce there are no estimates. */
  private static boolean mayBeLarge(List<PlanNode> sinks, long minRows) {
    return sinks.stream()
        .filter(sink -> sink.sinkDesc().getTopN() < 0 || sink.sinkDesc().isPTFReduceSink())
        .anyMatch(sink -> sink.estimatedRows() == 0 || sink.estimatedRows() >= minRows);
  }

  public Stage stage() {
    return stage;
  }

  /** The consumer's first operator. */
  public PlanNode node() {
    return node;
  }

  public Consumer consumer() {
    return consumer;
  }

  public UpstreamChanges upstream() {
    return upstream;
  }

  public boolean isJoin() {
    return consumer instanceof Join;
  }

  /** Refuses a shuffle that does not run on Tez. */
  public TezGraph graph() throws Refused {
    return stage.graph().orElseThrow(() -> new Refused(Refusal.NOT_ON_TEZ));
  }

  public List<ShuffleInput> inputs() {
    return inputs;
  }

  public List<PlanNode> sinks() {
    return inputs.stream().flatMap(input -> input.sinks().stream()).collect(toList());
  }

  /** Hive's own estimate. */
  public double estimatedRows() {
    return inputs.stream().mapToDouble(ShuffleInput::estimatedRows).sum();
  }

  /** A window without PARTITION BY has a constant one, which does not count. */
  public boolean hasAKey() {
    return sinks().stream()
        .allMatch(
            sink ->
                Expressions.dealsAtRandom(sink.desc())
                    || HiveCompat.partitionColumns(sink.sinkDesc()).stream()
                        .anyMatch(column -> !(column instanceof ExprNodeConstantDesc)));
  }

  /** Whether it has one reducer because that is to sort all rows. */
  public boolean isTotalOrder() {
    List<PlanNode> sinks = stage.sinksFeeding(node, 0);
    return !node.isJoin()
        && !sinks.isEmpty()
        && sinks.stream()
            .map(PlanNode::sinkDesc)
            .allMatch(
                sink ->
                    sink.getNumReducers() == 1
                        && HiveCompat.partitionColumns(sink).isEmpty()
                        && !HiveCompat.keyColumns(sink).isEmpty())
        && OperatorKind.of(node.desc()) != OperatorKind.AGGREGATION;
  }

  /** Whether Tez decides as the job runs which partitions of one of its tables are read. */
  public boolean isPrunedAtRunTime() {
    return inputs.stream()
        .flatMap(input -> input.programs().stream())
        .anyMatch(program -> program.scan().isPrunedAtRunTime());
  }

  /**
   * Whether rows may be routed by more of their key than Hive reads to route them. On one reducer
   * Hive reads none of it, so there a rerun cannot send a row elsewhere.
   */
  public boolean repeatsKeys() {
    return inputs.stream().allMatch(ShuffleInput::repeatsKeys);
  }

  public Writes writes() {
    return writes;
  }

  public KeyFormat keyFormat() {
    return new KeyFormat(sinks().get(0).sinkDesc().getKeySerializeInfo(), consumer::groupsNulls);
  }

  /**
   * Hive may hash 0.0 and -0.0 apart, yet joins them where they happen to meet. So keys that hold a
   * floating-point number may not be rehashed, nor get another number of reducers.
   */
  public boolean hasFloatingKey() {
    return sinks().stream()
        .flatMap(sink -> HiveCompat.keyColumns(sink.sinkDesc()).stream())
        .anyMatch(key -> Types.isFloating(key.getTypeInfo()));
  }

  /** Names the key by the largest input's columns, or else by another's. */
  public Subject subject() {
    List<String> keyColumns =
        inputs.stream()
            .sorted(Comparator.comparingDouble(input -> -input.estimatedRows()))
            .map(ShuffleInput::keyColumnNames)
            .filter(names -> !names.isEmpty())
            .findFirst()
            .orElse(emptyList());
    return new Subject(
        stage.nameOf(node),
        consumer.purpose(),
        inputs.stream().map(ShuffleInput::tableNames).collect(toList()),
        keyColumns);
  }
}
