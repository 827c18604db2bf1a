package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.unskew.verdict.Gap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * A {@link ScanProgram} in the making, with the columns that its rows have at the present operator.
 */
final class ScanProgramBuilder {
  final Scan scan;
  final List<TypeInfo> slotTypes = new ArrayList<>();
  final List<Step> steps = new ArrayList<>();
  final Map<Integer, Gap> opaqueSlots = new HashMap<>();
  final Map<Integer, List<Integer>> argumentsOfOpaque = new HashMap<>();

  List<Integer> keySlots = emptyList();

  /** Those by which the latest sink chose a reducer. */
  List<Integer> partitionSlots = emptyList();

  List<Integer> orderedKeySlots = emptyList();
  boolean keepsExtraRows;

  private Map<String, Integer> slotsByColumn = new HashMap<>();
  private Opaque makerOfOtherColumns = Opaque.UNTRACED;

  ScanProgramBuilder(Scan scan) {
    this.scan = scan;
    scan.columns().forEach(c -> slotsByColumn.put(c.getInternalName(), newSlot(c.getType())));
  }

  /** The builder may not be used afterwards. */
  ScanProgram build() {
    return new ScanProgram(this);
  }

  int newSlot(TypeInfo type) {
    slotTypes.add(type);
    return slotTypes.size() - 1;
  }

  /** The slot that holds an expression over the present columns. */
  int compute(ExprNodeDesc expression) {
    if (expression instanceof ExprNodeColumnDesc) {
      return slotOf((ExprNodeColumnDesc) expression);
    }
    if (!Expressions.isPure(expression)) {
      Gap gap =
          Opaque.in(expression)
              .gap()
              .blaming(Expressions.impureCalls(expression).distinct().collect(joining(", ")));
      return opaque(expression.getTypeInfo(), gap, singletonList(expression));
    }
    int slot = newSlot(expression.getTypeInfo());
    steps.add(new Step.Compute(slot, overSlots(expression)));
    return slot;
  }

  /** A slot that stays unknown. */
  int opaque(TypeInfo type, Gap gap, List<ExprNodeDesc> arguments) {
    int slot = newSlot(type);
    opaqueSlots.put(slot, gap);
    argumentsOfOpaque.put(
        slot, arguments.stream().flatMap(Expressions::columns).map(this::slotOf).collect(toList()));
    return slot;
  }

  /** Until the next projection, a column that has no slot is taken to be made by {@code maker}. */
  void addColumnsMadeBy(Opaque maker) {
    makerOfOtherColumns = maker;
  }

  List<Integer> compute(List<ExprNodeDesc> expressions) {
    return expressions.stream().map(this::compute).collect(toList());
  }

  void filter(ExprNodeDesc conjunct) {
    if (Expressions.isPure(conjunct)) {
      steps.add(new Step.Filter(overSlots(conjunct)));
    } else if (!Expressions.isRuntimeFilter(conjunct)) {
      keepsExtraRows = true;
    }
  }

  void add(Step step) {
    steps.add(step);
  }

  void markExtraRows() {
    keepsExtraRows = true;
  }

  /** Replaces the columns, as a select does. */
  void project(List<String> names, List<Integer> slots) {
    slotsByColumn = new HashMap<>();
    makerOfOtherColumns = Opaque.UNTRACED;
    addColumns(names, slots);
  }

  void addColumns(List<String> names, List<Integer> slots) {
    for (int i = 0; i < Math.min(names.size(), slots.size()); i++) {
      slotsByColumn.put(names.get(i), slots.get(i));
    }
  }

  /** The slots of an operator's output columns, in their order. */
  List<Integer> slotsOf(List<ColumnInfo> columns) {
    return columns.stream().map(c -> slotOf(new ExprNodeColumnDesc(c))).collect(toList());
  }

  /** The key is then only what picks the reducer. */
  void narrowTheKey(boolean keepsTheOrder) {
    orderedKeySlots = keepsTheOrder ? keySlots : emptyList();
    keySlots = partitionSlots;
  }

  /** As if the last aggregation let all rows through. */
  void ungroup() {
    IntStream.range(0, steps.size())
        .filter(i -> steps.get(i) instanceof Step.Distinct)
        .max()
        .ifPresent(last -> steps.remove(last));
  }

  private int slotOf(ExprNodeColumnDesc column) {
    TypeInfo type = column.getTypeInfo();
    Integer slot = slotsByColumn.get(column.getColumn());
    if (slot == null) {
      return opaque(type, makerOfOtherColumns.gap(), emptyList());
    }
    if (slotTypes.get(slot).equals(type)) {
      return slot;
    }
    if (!opaqueSlots.containsKey(slot) && slotTypes.get(slot).getCategory() != type.getCategory()) {
      return opaque(type, Opaque.UNTRACED.gap(), emptyList());
    }
    // Hive widens a varchar, a char or a decimal by giving the column another type, with no cast.
    int retyped = newSlot(type);
    steps.add(new Step.Compute(retyped, ScanProgram.column(slot, slotTypes.get(slot))));
    return retyped;
  }

  /** A copy, since evaluating an expression initializes the functions inside it. */
  private ExprNodeDesc overSlots(ExprNodeDesc expression) {
    ExprNodeDesc copy = expression.clone();
    for (ExprNodeColumnDesc column : Expressions.columns(copy).collect(toList())) {
      column.setColumn(ScanProgram.slotName(slotOf(column)));
      column.setTabAlias(null);
    }
    return copy;
  }
}
