package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * The way of one table's rows to a sink, flattened to a program that a sample can be run through.
 *
 * <p>A row is an array of slots. The scan fills the first ones and each step reads some and fills
 * others. A slot that no step fills is unknown, such as the result of a user's function.
 */
public final class Feed {
  private final Scan scan;
  private final List<TypeInfo> slotTypes = new ArrayList<>();
  private final List<Step> steps = new ArrayList<>();
  private Map<String, Integer> slotsByColumn = new HashMap<>();
  private final Map<Integer, Opaque> opaqueSlots = new HashMap<>();
  private final Map<Integer, List<Integer>> argumentsOfOpaque = new HashMap<>();
  private Opaque makerOfOtherColumns = Opaque.UNTRACED;
  private List<Integer> keySlots = emptyList();
  private List<Integer> partitionSlots = emptyList();
  private List<Integer> earlierPartitionSlots = emptyList();
  private List<Integer> orderedKeySlots = emptyList();
  private boolean keepsExtraRows;
  private int stepsBeforeShuffle;
  private boolean shufflesExtraRows;

  Feed(Scan scan) {
    this.scan = scan;
    scan.columns().forEach(c -> slotsByColumn.put(c.getInternalName(), newSlot(c.getType())));
  }

  public Scan scan() {
    return scan;
  }

  public List<TypeInfo> slotTypes() {
    return slotTypes;
  }

  public List<Step> steps() {
    return steps;
  }

  /** Where the key of the sink at the end of this feed is found. */
  public List<Integer> keySlots() {
    return keySlots;
  }

  /**
   * The whole key, with the columns that only order the rows; empty unless a remedy may need it.
   */
  public List<Integer> orderedKeySlots() {
    return orderedKeySlots;
  }

  /** Whether the query drops rows by a rule that the steps leave out. */
  public boolean keepsExtraRows() {
    return keepsExtraRows;
  }

  /** This feed and those of all its lookups. */
  public List<Feed> withLookups() {
    List<Feed> all = new ArrayList<>(singletonList(this));
    for (Step step : steps) {
      if (step instanceof Step.Lookup) {
        ((Step.Lookup) step).sources.keySet().forEach(source -> all.addAll(source.withLookups()));
      }
    }
    return all;
  }

  /** The feeds of the lookups that give the key a value or decide which rows arrive. */
  public List<Feed> lookupsThatMatter() {
    Set<Integer> needed = slotsNeededFor(keySlots, Step::dropsRows);
    return steps.stream()
        .filter(step -> step instanceof Step.Lookup && step.mattersTo(needed))
        .flatMap(step -> ((Step.Lookup) step).sources.keySet().stream())
        .flatMap(source -> source.withLookups().stream())
        .collect(toList());
  }

  /** What makes the value of a slot that neither a file nor a step fills. */
  public Opaque makerOf(int slot) {
    return opaqueSlots.getOrDefault(slot, Opaque.VIRTUAL_COLUMN);
  }

  /** Traces a slot back to the tables' columns, through lookups and opaque values too. */
  public Lineage lineageOf(int slot) {
    if (slot < scan.columns().size()) {
      return Lineage.of(scan, scan.columns().get(slot).getInternalName());
    }
    if (opaqueSlots.containsKey(slot)) {
      return lineageOf(argumentsOfOpaque.getOrDefault(slot, emptyList())).opaqueIn(scan);
    }
    Step step = steps.stream().filter(each -> each.fills().contains(slot)).findFirst().get();
    int place = step.fills().indexOf(slot);
    if (step instanceof Step.GroupingSets) {
      return place < step.reads().size()
          ? lineageOf(step.reads().get(place)).computed()
          : Lineage.NONE;
    }
    if (!(step instanceof Step.Lookup)) {
      return lineageOf(step.reads()).computed();
    }
    return ((Step.Lookup) step)
        .sources.entrySet().stream()
            .map(source -> source.getKey().lineageOf(source.getValue().get(place)))
            .reduce(Lineage.NONE, Lineage::plus);
  }

  private Lineage lineageOf(List<Integer> slots) {
    return slots.stream().map(this::lineageOf).reduce(Lineage.NONE, Lineage::plus);
  }

  /** The slot of a column of the scanned table; -1 if the query does not read it. */
  public int scanSlot(String column) {
    return scan.columns().stream()
        .map(c -> c.getInternalName().toLowerCase(Locale.ROOT))
        .collect(toList())
        .indexOf(column.toLowerCase(Locale.ROOT));
  }

  /** The slots that a file can fill: the scan's, but for virtual columns such as ROW__ID. */
  public Set<Integer> readableSlots() {
    List<ColumnInfo> columns = scan.columns();
    return IntStream.range(0, columns.size())
        .filter(slot -> !HiveCompat.isVirtualColumn(columns.get(slot).getInternalName()))
        .boxed()
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The scanned columns from which the key is computed. */
  public Set<Integer> scanSlotsOfKey() {
    Set<Integer> slots = slotsNeededFor(keySlots, step -> false);
    slots.retainAll(readableSlots());
    return slots;
  }

  /** The wanted slots, and all that are read to fill them or by a step that must run anyway. */
  public Set<Integer> slotsNeededFor(Collection<Integer> wanted, Predicate<Step> mustRun) {
    Set<Integer> needed = new TreeSet<>(wanted);
    for (int i = steps.size() - 1; i >= 0; i--) {
      Step step = steps.get(i);
      if (mustRun.test(step) || !Collections.disjoint(step.fills(), needed)) {
        needed.addAll(step.reads());
      }
    }
    return needed;
  }

  public ExprNodeDesc column(int slot) {
    return new ExprNodeColumnDesc(slotTypes.get(slot), slotName(slot), null, false);
  }

  /**
   * Identifies the program. It may hold key values, so it is for the sample cache, not for logs.
   */
  @Override
  public String toString() {
    List<String> columns =
        scan.columns().stream().map(ColumnInfo::getInternalName).collect(toList());
    return Arrays.asList(columns, slotTypes, steps, keySlots, orderedKeySlots, keepsExtraRows)
        .toString();
  }

  public static String slotName(int slot) {
    return "s" + slot;
  }

  /** The slots that a step's expression reads. */
  public static List<Integer> slotsOf(ExprNodeDesc expression) {
    return Expressions.columns(expression)
        .map(column -> Integer.valueOf(column.getColumn().substring(1)))
        .collect(toList());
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
      return opaque(expression.getTypeInfo(), Opaque.in(expression), singletonList(expression));
    }
    int slot = newSlot(expression.getTypeInfo());
    steps.add(new Step.Compute(slot, overSlots(expression)));
    return slot;
  }

  /** A slot that stays unknown. */
  int opaque(TypeInfo type, Opaque maker, List<ExprNodeDesc> arguments) {
    int slot = newSlot(type);
    opaqueSlots.put(slot, maker);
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

  /** Those by which the latest sink chose a reducer. */
  List<Integer> partitionSlots() {
    return partitionSlots;
  }

  void shuffleBy(List<Integer> slots) {
    earlierPartitionSlots = partitionSlots;
    partitionSlots = slots;
    stepsBeforeShuffle = steps.size();
    shufflesExtraRows = keepsExtraRows;
  }

  /** As if nothing after the latest sink dropped a row. */
  void keepAllShuffledRows() {
    List<Step> later = steps.subList(stepsBeforeShuffle, steps.size());
    later.removeIf(step -> step.fills().isEmpty());
    later.replaceAll(step -> step instanceof Step.Lookup ? ((Step.Lookup) step).asOuter() : step);
    keepsExtraRows = shufflesExtraRows;
  }

  /** Those by which the sink before the latest chose a reducer. */
  List<Integer> earlierPartitionSlots() {
    return earlierPartitionSlots;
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

  /** Those of the present columns. */
  Set<Integer> presentSlots() {
    return new TreeSet<>(slotsByColumn.values());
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

  void setKeySlots(List<Integer> slots) {
    keySlots = slots;
  }

  private int slotOf(ExprNodeColumnDesc column) {
    TypeInfo type = column.getTypeInfo();
    Integer slot = slotsByColumn.get(column.getColumn());
    if (slot == null) {
      return opaque(type, makerOfOtherColumns, emptyList());
    }
    if (slotTypes.get(slot).equals(type)) {
      return slot;
    }
    if (!opaqueSlots.containsKey(slot) && slotTypes.get(slot).getCategory() != type.getCategory()) {
      return opaque(type, Opaque.UNTRACED, emptyList());
    }
    // Hive widens a varchar, a char or a decimal by giving the column another type, with no cast.
    int retyped = newSlot(type);
    steps.add(new Step.Compute(retyped, column(slot)));
    return retyped;
  }

  /** A copy, since evaluating an expression initializes the functions inside it. */
  private ExprNodeDesc overSlots(ExprNodeDesc expression) {
    ExprNodeDesc copy = expression.clone();
    for (ExprNodeColumnDesc column : Expressions.columns(copy).collect(toList())) {
      column.setColumn(slotName(slotOf(column)));
      column.setTabAlias(null);
    }
    return copy;
  }
}
