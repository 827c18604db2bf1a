package io.unskew.rewrite.lower;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.Wiring;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator;
import org.apache.hadoop.hive.ql.exec.HashTableDummyOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/**
 * Row-mode operators for the descriptors of others, which may be vectorized. The originals stay as
 * they are.
 */
final class RowModeCopy {
  private final IdentityHashMap<Operator<?>, Operator<?>> copies = new IdentityHashMap<>();
  private final IdentityHashMap<OperatorDesc, Operator<?>> originals = new IdentityHashMap<>();
  private final List<HashTableDummyOperator> dummies = new ArrayList<>();

  /** A copy of one operator, with no neighbours. */
  Operator<?> of(Operator<?> original) {
    Operator<?> copy = copies.get(original);
    if (copy == null) {
      copy = Wiring.beside(original, Wiring.copyOfDesc(original));
      copy.setColumnExprMap(original.getColumnExprMap());
      copies.put(original, copy);
      originals.put(copy.getConf(), original);
      if (copy instanceof HashTableDummyOperator) {
        dummies.add((HashTableDummyOperator) copy);
      }
    }
    return copy;
  }

  /** A copy of an operator and all below it, with the stand-ins for its map joins' small sides. */
  Operator<?> tree(Operator<?> root) {
    for (Operator<?> original : Wiring.below(root)) {
      of(original).setParentOperators(ofAll(original.getParentOperators()));
      original
          .getParentOperators()
          .forEach(parent -> of(parent).setChildOperators(ofAll(parent.getChildOperators())));
    }
    return of(root);
  }

  private List<Operator<? extends OperatorDesc>> ofAll(
      List<Operator<? extends OperatorDesc>> operators) {
    List<Operator<? extends OperatorDesc>> all = new ArrayList<>();
    operators.forEach(operator -> all.add(of(operator)));
    return all;
  }

  List<HashTableDummyOperator> dummies() {
    return dummies;
  }

  /** For the copies that are to run instead, once they are in their final mode. */
  void takeOver(List<Operator<?>> finished) {
    for (Operator<?> copy : finished) {
      Operator<?> original = originals.get(copy.getConf());
      if (original != null && copy.getConf() instanceof ReduceSinkDesc) {
        HiveCompat.hashLike(original, copy);
      } else if (original != null && copy instanceof FileSinkOperator) {
        // Other tasks of the statement hold this descriptor, and learn of files by it.
        ((FileSinkOperator) copy).setConf((FileSinkDesc) original.getConf());
      }
    }
  }
}
