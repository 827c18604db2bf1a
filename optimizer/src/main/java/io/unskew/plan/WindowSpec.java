package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.exec.rows.KeyFormat;
import io.unskew.hive.HiveCompat;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.vector.ptf.VectorPTFOperator;
import org.apache.hadoop.hive.ql.parse.WindowingSpec.WindowType;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.PTFDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;
import org.apache.hadoop.hive.ql.plan.ptf.PTFExpressionDef;
import org.apache.hadoop.hive.ql.plan.ptf.PTFQueryInputDef;
import org.apache.hadoop.hive.ql.plan.ptf.WindowFrameDef;
import org.apache.hadoop.hive.ql.plan.ptf.WindowFunctionDef;
import org.apache.hadoop.hive.ql.plan.ptf.WindowTableFunctionDef;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * The window functions that a shuffle's reducers compute first, over just the partitions and the
 * order of its key.
 */
public final class WindowSpec {
  public final Operator<?> operator;

  /** How many columns of the shuffle's key tell the partitions apart. The others order the rows. */
  public final int partitionColumns;

  public final List<TypeInfo> keyTypes;

  private final Shuffle shuffle;
  private final WindowTableFunctionDef definition;

  WindowSpec(Shuffle shuffle) throws Refused {
    this.shuffle = shuffle;
    Operator<?> step = shuffle.node().operator();
    while (step.getConf() instanceof SelectDesc && step.getChildOperators().size() == 1) {
      step = step.getChildOperators().get(0);
    }
    operator = step;
    definition =
        definitionOf(step)
            .orElseThrow(
                () -> new Refused(Refusal.UNKNOWN_SHAPE, OperatorKind.nameOf(operator.getConf())));
    ReduceSinkDesc sink = shuffle.sinks().get(0).sinkDesc();
    List<ExprNodeDesc> partitioning = HiveCompat.partitionColumns(sink);
    partitionColumns = partitioning.size();
    keyTypes = Arrays.asList(KeyFormat.typesOf(sink.getKeySerializeInfo()));
    // Where Hive has merged two shuffles, the key may be coarser or finer than this window's own.
    List<PTFExpressionDef> partitions = definition.getPartition().getExpressions();
    Refusal.MERGED_SHUFFLE.unless(
        definition.getInput() instanceof PTFQueryInputDef
            && IntStream.range(0, partitionColumns)
                .allMatch(
                    i ->
                        i < keyTypes.size()
                            && partitioning.get(i).isSame(HiveCompat.keyColumns(sink).get(i)))
            && distinct(partitions.stream()) == partitionColumns
            && distinct(
                    Stream.concat(
                        partitions.stream(), definition.getOrder().getExpressions().stream()))
                == keyTypes.size());
    Types.checkKey(keyTypes.stream(), PrimitiveTypeInfo.class::isInstance, Refusal.COMPLEX_KEY);
  }

  static Optional<WindowTableFunctionDef> definitionOf(Operator<?> operator) {
    return Optional.of(operator.getConf())
        .filter(PTFDesc.class::isInstance)
        .map(desc -> ((PTFDesc) desc).getFuncDef())
        .filter(WindowTableFunctionDef.class::isInstance)
        .map(WindowTableFunctionDef.class::cast);
  }

  static List<ExprNodeDesc> nodesOf(List<? extends PTFExpressionDef> expressions) {
    return expressions.stream().map(PTFExpressionDef::getExprNode).collect(toList());
  }

  private static long distinct(Stream<? extends PTFExpressionDef> expressions) {
    return expressions.map(each -> each.getExprNode().getExprString()).distinct().count();
  }

  public List<WindowFunctionDef> functions() {
    return definition.getWindowFunctions();
  }

  public List<ExprNodeDesc> order() {
    return nodesOf(definition.getOrder().getExpressions());
  }

  public List<TypeInfo> orderTypes() {
    return keyTypes.subList(partitionColumns, keyTypes.size());
  }

  /** Whether Hive stops at some rank, and so emits fewer rows than it gets. */
  public boolean stopsEarly() {
    return definition.getRankLimit() >= 0;
  }

  /** The filter on a rank that all its rows must pass before anything else depends on them. */
  public Optional<RankFilter> rankFilter() {
    for (Operator<?> step = operator; step.getChildOperators().size() == 1; ) {
      step = step.getChildOperators().get(0);
      OperatorDesc desc = step.getConf();
      if (!(desc instanceof SelectDesc || desc instanceof FilterDesc)
          || !Expressions.decidingFor(desc).stream()
              .allMatch(Expressions::isPureOrARuntimeFilter)) {
        break;
      }
      PlanNode filter = new PlanNode(shuffle.node().work(), step);
      Optional<RankFilter> tightest =
          Expressions.decidingFor(desc).stream()
              .filter(condition -> desc instanceof FilterDesc)
              .map(condition -> RankFilter.of(filter, condition))
              .filter(Optional::isPresent)
              .map(Optional::get)
              .min(Comparator.comparingInt(rank -> rank.limit));
      if (tightest.isPresent()) {
        return tightest;
      }
    }
    return Optional.empty();
  }

  public static List<ExprNodeDesc> argumentsOf(WindowFunctionDef function) {
    return function.getArgs() == null ? emptyList() : nodesOf(function.getArgs());
  }

  /** The same expression, over the shuffled key and value. */
  public ExprNodeDesc overTheShuffledRow(ExprNodeDesc argument) {
    return Backtracking.toTheInputOf(shuffle.node().operator(), operator, argument);
  }

  public boolean isVectorized() {
    return operator instanceof VectorPTFOperator;
  }

  /**
   * The frames of its aggregates. A function that numbers rows or looks at a neighbour ignores its
   * own.
   */
  public Stream<WindowFrameDef> frames() {
    return functions().stream()
        .filter(function -> !function.getName().matches("(?i)row_number|rank|dense_rank|lag|lead"))
        .map(WindowFunctionDef::getWindowFrame);
  }

  public static boolean isWhole(WindowFrameDef frame) {
    return frame.isStartUnbounded() && frame.isEndUnbounded();
  }

  /** Whether a frame ends with the last of the rows that tie with the current one. */
  public boolean includesPeers() {
    return frames().anyMatch(frame -> frame.getWindowType() == WindowType.RANGE && !isWhole(frame));
  }

  /** Whether the rows that tie with the last one which passes the rank filter matter too. */
  public boolean needsTies() {
    return includesPeers()
        || rankFilter().filter(filter -> !filter.function.equals("row_number")).isPresent();
  }
}
