package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.JoinKind;
import io.unskew.hive.Wiring;
import io.unskew.verdict.Purpose;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.TableScanOperator;
import org.apache.hadoop.hive.ql.plan.AggregationDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDescUtils;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.JoinCondDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.LateralViewForwardDesc;
import org.apache.hadoop.hive.ql.plan.LateralViewJoinDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.PTFDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ScriptDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;
import org.apache.hadoop.hive.ql.plan.UDTFDesc;
import org.apache.hadoop.hive.ql.plan.UnionDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * Follows a sink's rows back to the tables that they come from, through earlier vertices too.
 *
 * <p>What it finds is only evidence, so it may approximate: a column that it cannot follow becomes
 * unknown, and a rule that it cannot apply is noted in {@link ScanProgram#keepsExtraRows}.
 */
final class ScanProgramTracer {
  /** An input with this part of the driver's rows is a fact table too, not a dimension. */
  private static final double COMPARABLE = 0.25;

  private final Stage stage;

  /** For the earlier joins in which the largest input does not drive: the one that does. */
  private final Map<Operator<?>, Integer> drivers = new HashMap<>();

  private final Map<Step, Runnable> swaps = new HashMap<>();

  ScanProgramTracer(Stage stage) {
    this.stage = stage;
  }

  /** A sample shows a key's skew only if it is drawn from the large table that holds the key. */
  List<ScanProgram> traceKey(PlanNode sink, Consumer consumer) {
    List<ScanProgram> programs = new ArrayList<>();
    for (ScanProgramBuilder traced : trace(sink)) {
      if (consumer.purpose() != Purpose.JOIN) {
        traced.narrowTheKey(consumer.mayBeCutIntoRanges());
      }
      if (consumer instanceof Aggregation && Aggregation.sendsOneRowOfEachKey(sink)) {
        traced.ungroup();
      }
      ScanProgram program = traced.build();
      Set<Integer> behindKey = program.slotsNeededFor(program.keySlots(), step -> false);
      for (Step step : program.steps()) {
        Runnable swap = swaps.get(step);
        if (swap != null && !Collections.disjoint(step.fills(), behindKey)) {
          swap.run();
          return traceKey(sink, consumer);
        }
      }
      programs.add(program);
    }
    return programs;
  }

  /** The scan programs of the rows that {@code node} emits; none if they cannot be traced. */
  private List<ScanProgramBuilder> trace(PlanNode node) {
    if (node.operator() instanceof TableScanOperator) {
      return node.mainWork() instanceof MapWork
          ? singletonList(new ScanProgramBuilder(new Scan(node)))
          : emptyList();
    }
    if (node.desc() instanceof JoinDesc) {
      return traceJoin(node, (JoinDesc) node.desc());
    }
    if (node.desc() instanceof UnionDesc) {
      return traceUnion(node);
    }
    Optional<LateralView> view = LateralView.endingIn(node);
    if (view.isPresent()) {
      List<ScanProgramBuilder> programs = trace(view.get().fork);
      programs.forEach(program -> view.get().addTo(program, step -> apply(step, program)));
      return programs;
    }
    List<ScanProgramBuilder> programs =
        node.parent().map(this::trace).orElseGet(() -> traceSinks(node, 0));
    programs.forEach(program -> apply(node, program));
    return programs;
  }

  private List<ScanProgramBuilder> traceSinks(PlanNode consumer, int position) {
    return stage.sinksFeeding(consumer, position).stream()
        .flatMap(sink -> trace(sink).stream())
        .collect(toList());
  }

  /** On MapReduce a union is an operator, and matches its inputs' columns by position. */
  private List<ScanProgramBuilder> traceUnion(PlanNode union) {
    List<ScanProgramBuilder> programs = new ArrayList<>();
    for (Operator<?> member : union.operator().getParentOperators()) {
      for (ScanProgramBuilder program : trace(new PlanNode(union.work(), member))) {
        program.project(names(union.operator()), program.slotsOf(HiveCompat.columns(member)));
        programs.add(program);
      }
    }
    return programs;
  }

  private static void apply(PlanNode node, ScanProgramBuilder program) {
    OperatorDesc desc = node.desc();
    if (desc instanceof FilterDesc) {
      for (ExprNodeDesc conjunct : Expressions.conjuncts(((FilterDesc) desc).getPredicate())) {
        Optional<RankFilter> rank = RankFilter.of(node, conjunct);
        if (rank.isPresent()) {
          rank.get().addTo(program);
        } else {
          program.filter(conjunct);
        }
      }
    } else if (desc instanceof SelectDesc) {
      SelectDesc select = (SelectDesc) desc;
      if (!select.isSelStarNoCompute()) {
        program.project(select.getOutputColumnNames(), program.compute(select.getColList()));
      }
    } else if (desc instanceof ReduceSinkDesc) {
      // The sink's input columns stay too: a map join refers to its small side by them.
      ReduceSinkDesc sink = (ReduceSinkDesc) desc;
      List<Integer> values = program.compute(HiveCompat.valueColumns(sink));
      program.keySlots = program.compute(BucketNumber.spelledOutInKeyOf(node));
      program.partitionSlots = partitionSlots(sink, program);
      program.addColumns(HiveCompat.keyNames(sink), program.keySlots);
      program.addColumns(HiveCompat.valueNames(sink), values);
    } else if (desc instanceof GroupByDesc) {
      group((GroupByDesc) desc, program);
    } else if (desc instanceof LateralViewJoinDesc) {
      program.project(
          names(node.operator()),
          program.slotsOf(HiveCompat.columns(Wiring.parentOf(node.operator()))));
      program.addColumnsMadeBy(Opaque.LATERAL_VIEW);
      program.markExtraRows();
    } else if (Step.Explode.follows(desc)) {
      program.project(names(node.operator()), LateralView.explode(node, program));
    } else if (desc instanceof UDTFDesc || desc instanceof ScriptDesc) {
      program.project(emptyList(), emptyList());
      program.addColumnsMadeBy(desc instanceof UDTFDesc ? Opaque.TABLE_FUNCTION : Opaque.SCRIPT);
    } else if (desc instanceof PTFDesc) {
      program.addColumnsMadeBy(Opaque.WINDOW);
    } else if (!(desc instanceof LateralViewForwardDesc || HiveCompat.isTopNKey(desc))) {
      program.markExtraRows();
    }
  }

  private static List<Integer> partitionSlots(ReduceSinkDesc sink, ScanProgramBuilder program) {
    List<Integer> slots = new ArrayList<>();
    for (ExprNodeDesc column : HiveCompat.partitionColumns(sink)) {
      int inKey = ExprNodeDescUtils.indexOf(column, HiveCompat.keyColumns(sink));
      slots.add(inKey < 0 ? program.compute(column) : program.keySlots.get(inKey));
    }
    BucketNumber.placeInKeyOf(sink).ifPresent(place -> slots.add(program.keySlots.get(place)));
    return slots;
  }

  private static void group(GroupByDesc groupBy, ScanProgramBuilder program) {
    List<Integer> keys = program.compute(HiveCompat.keys(groupBy));
    if (groupBy.isGroupingSetsPresent()) {
      List<Integer> grouped = keys.subList(0, groupBy.getGroupingSetPosition() + 1);
      List<Integer> inASet =
          grouped.stream()
              .map(slot -> program.newSlot(program.slotTypes.get(slot)))
              .collect(toList());
      program.add(
          new Step.GroupingSets(
              groupBy.getListGroupingSets(),
              new ArrayList<>(grouped.subList(0, grouped.size() - 1)),
              inASet));
      Collections.copy(grouped, inASet);
    }
    program.add(new Step.Distinct(keys));
    List<String> names = HiveCompat.outputNames(groupBy);
    List<AggregationDesc> aggregates = HiveCompat.aggregations(groupBy);
    // The last phase of grouping sets may drop the key that tells the sets apart.
    List<Integer> outputs =
        new ArrayList<>(keys.subList(0, Math.min(keys.size(), names.size() - aggregates.size())));
    for (AggregationDesc aggregate : aggregates) {
      outputs.add(
          program.opaque(
              TypeInfoFactory.voidTypeInfo,
              Opaque.AGGREGATE.gap().blaming(aggregate.getGenericUDAFName()),
              HiveCompat.parameters(aggregate)));
    }
    program.project(names, outputs);
  }

  private static List<String> names(Operator<?> operator) {
    return HiveCompat.columns(operator).stream().map(ColumnInfo::getInternalName).collect(toList());
  }

  /** The largest input drives; each other input becomes a lookup. */
  private List<ScanProgramBuilder> traceJoin(PlanNode node, JoinDesc join) {
    int streamed = join instanceof MapJoinDesc ? ((MapJoinDesc) join).getPosBigTable() : 0;
    Optional<PlanNode> parent = node.parent();
    if (parent.isPresent() && !(join instanceof MapJoinDesc)) {
      return emptyList(); // MapReduce's correlation optimizer has merged several shuffles.
    }
    List<List<ScanProgramBuilder>> inputs = new ArrayList<>();
    for (int position = 0; position < join.getTagOrder().length; position++) {
      boolean inVertex = position == streamed && parent.isPresent();
      inputs.add(inVertex ? trace(parent.get()) : traceSinks(node, position));
    }
    if (parent.isPresent()) {
      List<ExprNodeDesc> keys =
          ((MapJoinDesc) join).getKeys().getOrDefault((byte) streamed, emptyList());
      inputs.get(streamed).forEach(program -> program.keySlots = program.compute(keys));
    }
    boolean settled = drivers.containsKey(node.operator());
    int driver = drivers.getOrDefault(node.operator(), largest(join, inputs, streamed));
    for (ScanProgramBuilder program : inputs.get(driver)) {
      List<Integer> outputs = new ArrayList<>();
      for (Byte position : join.getTagOrder()) {
        List<ExprNodeDesc> columns = join.getExprs().getOrDefault(position, emptyList());
        JoinCondDesc condition = JoinKind.firstCondition(join, position);
        JoinKind kind =
            JoinKind.of(
                condition,
                position == condition.getLeft() ? condition.getRight() : condition.getLeft());
        if (position == driver) {
          outputs.addAll(program.compute(columns));
        } else {
          Step lookup = lookUp(program, kind, inputs.get(position), columns);
          outputs.addAll(lookup.fills());
          if (!settled
              && kind == JoinKind.INNER
              && rows(inputs.get(position)) >= COMPARABLE * rows(inputs.get(driver))) {
            swaps.put(lookup, () -> drivers.put(node.operator(), (int) position));
          }
        }
      }
      program.project(join.getOutputColumnNames(), outputs);
      if (!Expressions.filtersOf(join).isEmpty()) {
        program.markExtraRows();
      }
    }
    return inputs.get(driver);
  }

  private static int largest(JoinDesc join, List<List<ScanProgramBuilder>> inputs, int streamed) {
    int largest = streamed;
    for (int position = 0; position < inputs.size(); position++) {
      JoinKind kind = JoinKind.seenFrom(join, position);
      boolean onlyTested = position > 0 && (kind == JoinKind.SEMI || kind == JoinKind.ANTI);
      if (!onlyTested && rows(inputs.get(position)) > rows(inputs.get(largest))) {
        largest = position;
      }
    }
    return largest;
  }

  private static double rows(List<ScanProgramBuilder> programs) {
    return programs.stream().mapToDouble(program -> program.scan.estimatedRows()).sum();
  }

  private static Step lookUp(
      ScanProgramBuilder program,
      JoinKind kind,
      List<ScanProgramBuilder> other,
      List<ExprNodeDesc> columns) {
    List<Integer> fills =
        columns.stream().map(c -> program.newSlot(c.getTypeInfo())).collect(toList());
    Map<ScanProgram, List<Integer>> sources = new LinkedHashMap<>();
    for (ScanProgramBuilder source : other) {
      List<Integer> slots = source.compute(columns);
      sources.put(source.build(), slots);
    }
    Step lookup = new Step.Lookup(kind, program.keySlots, fills, sources);
    program.add(lookup);
    return lookup;
  }
}
