package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import io.unskew.hive.JoinKind;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.UDTFDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTFExplode;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTFJSONTuple;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTFPosExplode;

/** One instruction of a {@link ScanProgram}. Its text identifies it, for the sample cache. */
public abstract class Step {
  private final List<Integer> reads;

  private final List<Integer> fills;

  private Step(List<Integer> reads, List<Integer> fills) {
    this.reads = reads;
    this.fills = fills;
  }

  public List<Integer> reads() {
    return reads;
  }

  public List<Integer> fills() {
    return fills;
  }

  public boolean dropsRows() {
    return true;
  }

  /** Whether it must run for these slots to be known in just the rows that the query keeps. */
  public boolean mattersTo(Set<Integer> slots) {
    return dropsRows() || !Collections.disjoint(fills, slots);
  }

  /** Fills a slot, with the expression's value in the slot's type. */
  public static final class Compute extends Step {

    public final ExprNodeDesc expression;

    Compute(int slot, ExprNodeDesc expression) {
      super(ScanProgram.slotsOf(expression), singletonList(slot));
      this.expression = expression;
    }

    @Override
    public boolean dropsRows() {
      return false;
    }

    @Override
    public String toString() {
      return fills() + " = " + Expressions.identity(expression);
    }
  }

  /** Drops the rows for which a predicate is not true. */
  public static final class Filter extends Step {
    public final ExprNodeDesc predicate;

    Filter(ExprNodeDesc predicate) {
      super(ScanProgram.slotsOf(predicate), emptyList());
      this.predicate = predicate;
    }

    @Override
    public String toString() {
      return "where " + Expressions.identity(predicate);
    }
  }

  /** Keeps one row of each group. */
  public static final class Distinct extends Step {
    Distinct(List<Integer> groupSlots) {
      super(groupSlots, emptyList());
    }

    @Override
    public String toString() {
      return "distinct " + reads();
    }
  }

  /** Joins another input on the slots that it reads. */
  public static final class Lookup extends Step {
    public final JoinKind kind;

    /** The other input's scan programs, each with its own slots that go to {@link #fills}. */
    public final Map<ScanProgram, List<Integer>> sources;

    Lookup(
        JoinKind kind,
        List<Integer> keySlots,
        List<Integer> fills,
        Map<ScanProgram, List<Integer>> sources) {
      super(keySlots, fills);
      this.kind = kind;
      this.sources = sources;
    }

    @Override
    public boolean dropsRows() {
      return kind != JoinKind.OUTER;
    }

    @Override
    public String toString() {
      return kind + " join on " + reads() + " fills " + fills() + " from " + sources.values();
    }
  }

  /** Gives a row for each that one of Hive's table functions makes of it. */
  public static final class Explode extends Step {
    public final Class<? extends GenericUDTF> function;

    /** Whether a row of which it makes none is kept, with NULLs. */
    public final boolean outer;

    Explode(UDTFDesc desc, List<Integer> arguments, List<Integer> fills) {
      super(arguments, fills);
      this.function = desc.getGenericUDTF().getClass();
      this.outer = desc.isOuterLV();
    }

    static boolean follows(OperatorDesc desc) {
      return desc instanceof UDTFDesc
          && Arrays.asList(
                  GenericUDTFExplode.class, GenericUDTFPosExplode.class, GenericUDTFJSONTuple.class)
              .contains(((UDTFDesc) desc).getGenericUDTF().getClass());
    }

    @Override
    public String toString() {
      return fills() + " = " + (outer ? "outer " : "") + function.getSimpleName() + reads();
    }
  }

  /**
   * Gives a row for each grouping set, with NULL for the keys that the set leaves out. Its last
   * fill is the set's id.
   */
  public static final class GroupingSets extends Step {
    /** Each has a bit for each key that it leaves out; the last key's is the lowest. */
    public final List<Long> ids;

    GroupingSets(List<Long> ids, List<Integer> keys, List<Integer> fills) {
      super(keys, fills);
      this.ids = ids;
    }

    @Override
    public String toString() {
      return fills() + " = sets " + ids + " of " + reads();
    }
  }
}
