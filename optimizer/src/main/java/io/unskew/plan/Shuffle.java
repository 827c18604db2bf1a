package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.verdict.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;

/**
 * Rows that sinks partition by a key and send to reducers, and the {@link Consumer} that gets them.
 */
public final class Shuffle {
  private final Stage stage;
  private final PlanNode node;
  private final Consumer consumer;
  private final List<ShuffleInput> inputs = new ArrayList<>();
  private final Writes writes;

  /** Read all of a stage's shuffles before changing any, since a change adds operators. */
  public Shuffle(Stage stage, PlanNode consumerRoot) {
    this.stage = stage;
    this.node = consumerRoot;
    this.consumer = Consumer.at(consumerRoot.operator());
    for (int position = 0; position < consumer.inputs(); position++) {
      inputs.add(new ShuffleInput(stage, node, position, consumer));
    }
    this.writes = new Writes(this);
  }

  /** Every join, since estimates can be far too low, and the other shuffles that look large. */
  public static List<Shuffle> worthALook(Stage stage, long minRows) {
    return stage.consumers().stream()
        .filter(root -> root.isJoin() || mayBeLarge(stage.sinksFeeding(root, 0), minRows))
        .map(root -> new Shuffle(stage, root))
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

  public boolean isJoin() {
    return node.isJoin();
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
        .anyMatch(key -> Expressions.isFloating(key.getTypeInfo()));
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
