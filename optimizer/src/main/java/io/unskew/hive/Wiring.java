package io.unskew.hive;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.HashTableDummyOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.OperatorFactory;
import org.apache.hadoop.hive.ql.exec.RowSchema;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;

/** The one door through which Hive's operator trees are walked, copied and rewired. */
public final class Wiring {
  private Wiring() {}

  /** Every operator below {@code root}, parents first. */
  public static List<Operator<?>> below(Operator<?> root) {
    List<Operator<?>> found = new ArrayList<>(root.getChildOperators());
    for (int i = 0; i < found.size(); i++) {
      for (Operator<?> child : found.get(i).getChildOperators()) {
        if (!found.contains(child)) {
          found.add(child);
        }
      }
    }
    return found;
  }

  /** These tasks, and all that can run after them. */
  public static Set<Task<?>> tasksFrom(List<Task<?>> first) {
    Set<Task<?>> seen = new LinkedHashSet<>();
    Deque<Task<?>> open = new ArrayDeque<>(first);
    while (!open.isEmpty()) {
      Task<?> task = open.remove();
      if (seen.add(task)) {
        Optional.ofNullable(task.getChildTasks()).ifPresent(open::addAll);
        Optional.ofNullable(task.getDependentTasks()).ifPresent(open::addAll);
      }
    }
    return seen;
  }

  /** Puts {@code added} between {@code child} and its only parent. */
  public static void insertAbove(Operator<?> child, Operator<?> added) {
    replace(child, added);
    connect(added, child);
  }

  /** Gives {@code added} the place of {@code child} below its only parent. */
  public static void replace(Operator<?> child, Operator<?> added) {
    Operator<?> parent = parentOf(child);
    List<Operator<? extends OperatorDesc>> siblings = new ArrayList<>(parent.getChildOperators());
    siblings.set(siblings.indexOf(child), added);
    parent.setChildOperators(siblings);
    added.setParentOperators(listOf(parent));
  }

  /** Makes {@code parent} the only parent of {@code child}, as its last child. */
  public static void connect(Operator<?> parent, Operator<?> child) {
    List<Operator<? extends OperatorDesc>> children = new ArrayList<>(parent.getChildOperators());
    children.add(child);
    parent.setChildOperators(children);
    child.setParentOperators(listOf(parent));
  }

  /** Puts {@code added} between {@code parent} and all its children. */
  public static void insertBelow(Operator<?> parent, Operator<?> added) {
    handOverChildren(parent, added);
    connect(parent, added);
  }

  /** A map join knows its inputs by their places among its parents, so each child keeps those. */
  public static void handOverChildren(Operator<?> from, Operator<?> to) {
    for (Operator<?> child : from.getChildOperators()) {
      List<Operator<? extends OperatorDesc>> parents = new ArrayList<>(child.getParentOperators());
      Collections.replaceAll(parents, from, to);
      child.setParentOperators(parents);
    }
    to.setChildOperators(new ArrayList<>(from.getChildOperators()));
    from.setChildOperators(new ArrayList<>());
  }

  /** The stand-ins for the small sides of the map joins below {@code root}. */
  public static List<HashTableDummyOperator> smallSidesBelow(Operator<?> root) {
    return below(root).stream()
        .flatMap(operator -> operator.getParentOperators().stream())
        .filter(HashTableDummyOperator.class::isInstance)
        .map(HashTableDummyOperator.class::cast)
        .collect(toList());
  }

  /**
   * Gives the copy of a map join, which has only its big side, stand-ins for the small ones in
   * their places.
   */
  public static void copySmallSides(Operator<?> mapJoin, Operator<?> copy) {
    List<Operator<? extends OperatorDesc>> parents = new ArrayList<>();
    for (Operator<?> parent : mapJoin.getParentOperators()) {
      if (parent instanceof HashTableDummyOperator) {
        Operator<?> standIn = beside(parent, parent.getConf());
        standIn.setChildOperators(listOf(copy));
        parents.add(standIn);
      } else {
        parents.add(parentOf(copy));
      }
    }
    copy.setParentOperators(parents);
  }

  /** A deep copy of an operator's descriptor. */
  public static OperatorDesc copyOfDesc(Operator<?> operator) {
    return copy(beside(operator, operator.getConf())).getConf();
  }

  public static Operator<?> parentOf(Operator<?> operator) {
    return operator.getParentOperators().get(0);
  }

  /** A deep copy of an operator and all below it, made as Hive makes the tasks' copies. */
  public static Operator<?> copy(Operator<?> root) {
    Operator<?> copy = PlanSerializer.roundTrip(root);
    copy.setCompilationOpContext(root.getCompilationOpContext());
    Stream.concat(below(copy).stream(), smallSidesBelow(copy).stream())
        .forEach(child -> child.setCompilationOpContext(root.getCompilationOpContext()));
    copy.setParentOperators(new ArrayList<>());
    return copy;
  }

  /** A new, unconnected operator with the schema of {@code model}. */
  public static Operator<?> beside(Operator<?> model, OperatorDesc desc) {
    return OperatorFactory.get(model.getCompilationOpContext(), desc, model.getSchema());
  }

  /** A new, unconnected operator in the plan of {@code neighbour}. */
  public static Operator<?> make(
      Operator<?> neighbour, OperatorDesc desc, List<ColumnInfo> columns) {
    RowSchema schema = new RowSchema();
    ByName.run(schema, "setSignature", new ArrayList<>(columns));
    return OperatorFactory.get(neighbour.getCompilationOpContext(), desc, schema);
  }

  private static List<Operator<? extends OperatorDesc>> listOf(Operator<?> operator) {
    return new ArrayList<>(singletonList(operator));
  }
}
