package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.verdict.Gap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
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
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * The way of one table's rows to a sink, flattened to a program that a sample can be run through.
 *
 * <p>A row is an array of slots. The scan fills the first ones and each step reads some and fills
 * others. A slot that no step fills is unknown, such as the result of a user's function.
 */
public final class ScanProgram {
  private final Scan scan;
  private final List<TypeInfo> slotTypes;
  private final List<Step> steps;
  private final Map<Integer, Gap> opaqueSlots;
  private final Map<Integer, List<Integer>> argumentsOfOpaque;
  private final List<Integer> keySlots;
  private final List<Integer> orderedKeySlots;
  private final boolean keepsExtraRows;

  ScanProgram(ScanProgramBuilder built) {
    scan = built.scan;
    slotTypes = built.slotTypes;
    steps = built.steps;
    opaqueSlots = built.opaqueSlots;
    argumentsOfOpaque = built.argumentsOfOpaque;
    keySlots = built.keySlots;
    orderedKeySlots = built.orderedKeySlots;
    keepsExtraRows = built.keepsExtraRows;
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

  /** Where the key of the sink at the end of this scan program is found. */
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

  /** Whether a join or a comparison with a constant drops rows on its way. */
  boolean isFiltered() {
    return keepsExtraRows || steps.stream().anyMatch(ScanProgram::filters);
  }

  private static boolean filters(Step step) {
    return step instanceof Step.Filter
        ? Expressions.nodes(((Step.Filter) step).predicate)
            .anyMatch(node -> node instanceof ExprNodeConstantDesc)
        : step instanceof Step.Lookup && step.dropsRows();
  }

  /** This scan program and those of all its lookups. */
  public List<ScanProgram> withLookups() {
    List<ScanProgram> all = new ArrayList<>(singletonList(this));
    for (Step step : steps) {
      if (step instanceof Step.Lookup) {
        ((Step.Lookup) step).sources.keySet().forEach(source -> all.addAll(source.withLookups()));
      }
    }
    return all;
  }

  /** The scan programs of the lookups that give the key a value or decide which rows arrive. */
  public List<ScanProgram> lookupsThatMatter() {
    Set<Integer> needed = slotsNeededFor(keySlots, Step::dropsRows);
    return steps.stream()
        .filter(step -> step instanceof Step.Lookup && step.mattersTo(needed))
        .flatMap(step -> ((Step.Lookup) step).sources.keySet().stream())
        .flatMap(source -> source.withLookups().stream())
        .collect(toList());
  }

  /** Why a slot that neither a file nor a step fills stays unknown. */
  public Gap gapAt(int slot) {
    return opaqueSlots.getOrDefault(slot, Opaque.VIRTUAL_COLUMN.gap());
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
    return column(slot, slotTypes.get(slot));
  }

  static ExprNodeDesc column(int slot, TypeInfo type) {
    return new ExprNodeColumnDesc(type, slotName(slot), null, false);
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
}
