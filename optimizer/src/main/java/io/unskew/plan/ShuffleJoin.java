package io.unskew.plan;

import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.Wiring;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;

/** A join whose inputs are partitioned by their key and sent to reducers. */
public final class ShuffleJoin {
  private final Stage stage;
  private final PlanNode node;
  private final List<JoinInput> inputs = new ArrayList<>();

  private ShuffleJoin(Stage stage, PlanNode node) {
    this.stage = stage;
    this.node = node;
    for (int position = 0; position < desc().getTagOrder().length; position++) {
      inputs.add(new JoinInput(stage, node, position));
    }
  }

  /** Reads all of a stage's joins. Do so before changing any, since a change adds operators. */
  public static List<ShuffleJoin> allIn(Stage stage) {
    return stage.joinOperators().stream()
        .map(node -> new ShuffleJoin(stage, node))
        .collect(toList());
  }

  public Stage stage() {
    return stage;
  }

  public PlanNode node() {
    return node;
  }

  public String name() {
    return stage.nameOf(node);
  }

  public JoinDesc desc() {
    return (JoinDesc) node.desc();
  }

  public List<JoinInput> inputs() {
    return inputs;
  }

  public List<PlanNode> sinks() {
    return inputs.stream().flatMap(input -> input.sinks().stream()).collect(toList());
  }

  /** The operators that run on the join's output in the same task. */
  public List<Operator<?>> tail() {
    return Wiring.below(node.operator());
  }

  public Writes writes() {
    return new Writes(this);
  }

  /** A query's result counts too. */
  public boolean writesFiles() {
    return tail().stream().anyMatch(operator -> operator.getConf() instanceof FileSinkDesc);
  }

  /** Whether a key column compares with {@code <=>}, so that NULL matches NULL. */
  public boolean isNullSafe(int keyColumn) {
    boolean[] nullSafes = desc().getNullSafes();
    return nullSafes != null && keyColumn < nullSafes.length && nullSafes[keyColumn];
  }

  /**
   * Hive may hash 0.0 and -0.0 apart, yet joins them where they happen to meet. So keys that hold a
   * floating-point number must stay where Hive puts them, unless they are known not to be zero.
   */
  public boolean hasFloatingKey() {
    return sinks().stream()
        .flatMap(sink -> HiveCompat.keyColumns(sink.sinkDesc()).stream())
        .anyMatch(key -> Expressions.isFloating(key.getTypeInfo()));
  }
}
