package io.unskew.evidence;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.plan.Opaque;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Step;
import io.unskew.verdict.Gap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluator;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters.Converter;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.LongWritable;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a {@link ScanProgram} that lead to some slots, compiled to Hive's own evaluators.
 */
public final class Pipeline {
  private static final int MOST_MATCHES = 8;

  /** Takes rows of slots. The array and its values are reused. */
  public interface Receiver {
    void accept(Object[] row) throws HiveException;
  }

  /** Loads the other side of a lookup. */
  public interface Tables {
    Loaded load(Step.Lookup lookup, List<Integer> wantedFills)
        throws HiveException, IOException, Unavailable;
  }

  /** The other side of a lookup. */
  public interface Loaded {
    /** For each hash of a key, its rows' values for the wanted fills. */
    Map<Integer, List<Object[]>> rowsByKey();

    boolean keepsExtraRows();
  }

  /** A lookup's table cannot be loaded. */
  public static final class Unavailable extends Exception {
    private static final long serialVersionUID = 1L;

    private final transient Gap gap;

    public Unavailable(Gap gap) {
      super(gap.cause.refusal.name());
      this.gap = gap;
    }
  }

  public static final Tables NO_TABLES =
      (lookup, wanted) -> {
        throw new Unavailable(Opaque.UNTRACED.gap());
      };

  private final ScanProgram program;
  private final StructObjectInspector inspector;
  private final List<UnaryOperator<Receiver>> stages = new ArrayList<>();
  private final Set<Integer> known;
  private final Set<Integer> needed;
  private final Map<Integer, Gap> obstacles = new HashMap<>();
  private boolean keepsExtraRows;

  /**
   * Compiles a scan program. A step that reads an unknown slot is left out.
   *
   * @param given the slots that the caller can fill
   * @param wanted the slots that it wants to know
   */
  public Pipeline(
      ScanProgram program, Set<Integer> given, Collection<Integer> wanted, Tables tables)
      throws HiveException, IOException {
    this.program = program;
    this.inspector = inspector(program);
    this.known = new HashSet<>(given);
    this.needed = program.slotsNeededFor(wanted, Step::dropsRows);
    this.keepsExtraRows = program.keepsExtraRows();
    for (Step step : program.steps()) {
      if (step.mattersTo(needed)) {
        Optional<Gap> obstacle = obstacleTo(step.reads());
        if (!obstacle.isPresent()) {
          obstacle = compile(step, tables);
        }
        if (obstacle.isPresent()) {
          for (int slot : step.fills()) {
            obstacles.put(slot, obstacle.get());
          }
          keepsExtraRows |= step.dropsRows();
        } else {
          known.addAll(step.fills());
        }
      }
    }
  }

  /** What keeps the first unknown one of these slots unknown. */
  public Optional<Gap> obstacleTo(Collection<Integer> slots) {
    return slots.stream()
        .filter(slot -> !known.contains(slot))
        .findFirst()
        .map(slot -> obstacles.getOrDefault(slot, program.gapAt(slot)));
  }

  /** The most heap that one receiver fills, apart from looked-up tables. */
  public static long heapBytes(ScanProgram program) {
    return SeenHashes.BYTES
        * program.steps().stream().filter(Step.Distinct.class::isInstance).count();
  }

  public boolean knows(int slot) {
    return known.contains(slot);
  }

  public boolean needs(int slot) {
    return needed.contains(slot);
  }

  /** Whether it lets rows through that the query would drop. */
  public boolean keepsExtraRows() {
    return keepsExtraRows;
  }

  public Receiver into(Receiver end) {
    Receiver start = end;
    for (int i = stages.size() - 1; i >= 0; i--) {
      start = stages.get(i).apply(start);
    }
    return start;
  }

  public static StructObjectInspector inspector(ScanProgram program) {
    List<Integer> slots = IntStream.range(0, program.slotTypes().size()).boxed().collect(toList());
    return ObjectInspectorFactory.getStandardStructObjectInspector(
        slots.stream().map(ScanProgram::slotName).collect(toList()), inspectors(program, slots));
  }

  /** Slots hold their values in this form. */
  public static ObjectInspector inspector(TypeInfo type) {
    return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(type);
  }

  /** A slot's value from its text; null if the text is not of that type. */
  public static @Nullable Object fromText(String text, TypeInfo type) {
    if (type.equals(TypeInfoFactory.booleanTypeInfo)) {
      return new BooleanWritable(Boolean.parseBoolean(text));
    }
    return ObjectInspectorConverters.getConverter(
            PrimitiveObjectInspectorFactory.javaStringObjectInspector, inspector(type))
        .convert(text);
  }

  static List<ObjectInspector> inspectors(ScanProgram program, List<Integer> slots) {
    return slots.stream().map(slot -> inspector(program.slotTypes().get(slot))).collect(toList());
  }

  /** Hashes some slots of a row. The rare collision only blurs the evidence. */
  public static ToIntFunction<Object[]> hasher(ScanProgram program, List<Integer> slots) {
    ObjectInspector[] inspectors = inspectors(program, slots).toArray(new ObjectInspector[0]);
    Object[] values = new Object[slots.size()];
    return row -> {
      Arrays.setAll(values, i -> row[slots.get(i)]);
      return ObjectInspectorUtils.getBucketHashCode(values, inspectors);
    };
  }

  /** Returns the obstacle, if there is one. */
  private Optional<Gap> compile(Step step, Tables tables) throws HiveException, IOException {
    if (step instanceof Step.Compute) {
      compute((Step.Compute) step);
    } else if (step instanceof Step.Filter) {
      filter((Step.Filter) step);
    } else if (step instanceof Step.Explode) {
      stages.add(new Exploder((Step.Explode) step, program));
    } else if (step instanceof Step.GroupingSets) {
      groupingSets((Step.GroupingSets) step);
    } else if (step instanceof Step.Distinct) {
      distinct(step);
    } else {
      List<Integer> fills = step.fills().stream().filter(needed::contains).collect(toList());
      try {
        Loaded table = tables.load((Step.Lookup) step, fills);
        lookUp((Step.Lookup) step, fills, table.rowsByKey());
        keepsExtraRows |= table.keepsExtraRows() && step.dropsRows();
      } catch (Unavailable table) {
        return Optional.of(table.gap);
      }
    }
    return Optional.empty();
  }

  private void compute(Step.Compute step) throws HiveException {
    int slot = step.fills().get(0);
    Evaluator value = new Evaluator(step.expression, program.slotTypes().get(slot));
    stages.add(
        next ->
            row -> {
              row[slot] = value.of(row);
              next.accept(row);
            });
  }

  private void filter(Step.Filter step) throws HiveException {
    Evaluator predicate = new Evaluator(step.predicate, step.predicate.getTypeInfo());
    stages.add(
        next ->
            row -> {
              Object passes = predicate.of(row);
              if (passes instanceof BooleanWritable && ((BooleanWritable) passes).get()) {
                next.accept(row);
              }
            });
  }

  private void groupingSets(Step.GroupingSets step) {
    int keys = step.reads().size();
    stages.add(
        next ->
            row -> {
              for (long id : step.ids) {
                for (int key = 0; key < keys; key++) {
                  boolean isLeftOut = (id >>> (keys - 1 - key) & 1) == 1;
                  row[step.fills().get(key)] = isLeftOut ? null : row[step.reads().get(key)];
                }
                row[step.fills().get(keys)] = new LongWritable(id);
                next.accept(row);
              }
            });
  }

  private void distinct(Step step) {
    ToIntFunction<Object[]> group = hasher(program, step.reads());
    stages.add(
        next -> {
          SeenHashes seen = new SeenHashes();
          return row -> {
            if (seen.isNew(group.applyAsInt(row))) {
              next.accept(row);
            }
          };
        });
  }

  private void lookUp(Step.Lookup step, List<Integer> fills, Map<Integer, List<Object[]>> table) {
    ToIntFunction<Object[]> key = hasher(program, step.reads());
    stages.add(
        next ->
            row -> {
              List<Object[]> matches =
                  hasNull(row, step.reads())
                      ? emptyList()
                      : table.getOrDefault(key.applyAsInt(row), emptyList());
              int outputs = Math.min(MOST_MATCHES, step.kind.outputRows(matches.size()));
              for (int match = 0; match < outputs; match++) {
                for (int i = 0; i < fills.size(); i++) {
                  row[fills.get(i)] = matches.isEmpty() ? null : matches.get(match)[i];
                }
                next.accept(row);
              }
            });
  }

  public static boolean hasNull(Object[] row, List<Integer> slots) {
    for (int slot : slots) {
      if (row[slot] == null) {
        return true;
      }
    }
    return false;
  }

  private final class Evaluator {
    private final ExprNodeEvaluator<?> evaluator;
    private final Converter toSlot;

    Evaluator(ExprNodeDesc expression, TypeInfo type) throws HiveException {
      evaluator = ExprNodeEvaluatorFactory.get(expression.clone());
      toSlot =
          ObjectInspectorConverters.getConverter(evaluator.initialize(inspector), inspector(type));
    }

    @Nullable Object of(Object[] row) throws HiveException {
      return toSlot.convert(evaluator.evaluate(row));
    }
  }
}
