package io.unskew.hive;

import static java.util.Collections.singletonList;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.OperatorFactory;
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

  /** Puts {@code added} between {@code child} and its only parent. */
  public static void insertAbove(Operator<?> child, Operator<?> added) {
    Operator<?> parent = parentOf(child);
    List<Operator<? extends OperatorDesc>> siblings = new ArrayList<>(parent.getChildOperators());
    siblings.set(siblings.indexOf(child), added);
    parent.setChildOperators(siblings);
    added.setParentOperators(listOf(parent));
    connect(added, child);
  }

  /** Makes {@code parent} the only parent of {@code child}, as its last child. */
  public static void connect(Operator<?> parent, Operator<?> child) {
    List<Operator<? extends OperatorDesc>> children = new ArrayList<>(parent.getChildOperators());
    children.add(child);
    parent.setChildOperators(children);
    child.setParentOperators(listOf(parent));
  }

  public static Operator<?> parentOf(Operator<?> operator) {
    return operator.getParentOperators().get(0);
  }

  /** A deep copy of an operator and all below it, made as Hive makes the tasks' copies. */
  public static Operator<?> copy(Operator<?> root) {
    Operator<?> copy = PlanSerializer.roundTrip(root);
    copy.setCompilationOpContext(root.getCompilationOpContext());
    below(copy).forEach(child -> child.setCompilationOpContext(root.getCompilationOpContext()));
    copy.setParentOperators(new ArrayList<>());
    return copy;
  }

  /** A new, unconnected operator with the schema of {@code model}. */
  public static Operator<?> beside(Operator<?> model, OperatorDesc desc) {
    return OperatorFactory.get(model.getCompilationOpContext(), desc, model.getSchema());
  }

  private static List<Operator<? extends OperatorDesc>> listOf(Operator<?> operator) {
    return new ArrayList<>(singletonList(operator));
  }
}
