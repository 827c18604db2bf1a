package io.unskew.rewrite.vector;

import static java.util.Collections.emptyList;

import io.unskew.exec.hashjoin.BatchJoin;
import io.unskew.exec.hashjoin.BatchJoinDesc;
import io.unskew.exec.hashjoin.HashJoin;
import io.unskew.hive.Aggregates;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.JoinKind;
import io.unskew.hive.RowCounts;
import io.unskew.hive.Wiring;
import io.unskew.plan.PlanNode;
import io.unskew.rewrite.JoinShape;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/**
 * Gives one of Unskew's joins the operators that follow Hive's, the first of them vectorized where
 * that is exact.
 */
public final class JoinTail {

  /** For each vectorized copy, the operator that emits the same rows. */
  private final Map<Operator<?>, Operator<?>> originals = new LinkedHashMap<>();

  /** For each operator whose children stay in row mode, the one that is to feed them. */
  private final Map<Operator<?>, Operator<?>> heirs = new LinkedHashMap<>();

  /**
   * Also describes to the join the rows that it reads. It leaves {@code model}, Hive's join, as it
   * is.
   */
  private JoinTail(BatchJoin<?> join, Operator<?> model, JoinShape shape, HiveConf conf)
      throws HiveException, IOException {

    BatchJoinDesc desc = join.getConf();
    shape.describe(desc, conf);
    // Only an inner join can leave its conditions to a filter.
    boolean filters = desc.kind == JoinKind.INNER;
    Optional<VectorTail> vectorized =
        VectorTail.of(model, desc, filters ? desc.residuals() : emptyList(), conf);
    desc.testsConditions = shape.hasFurtherConditions() && !(filters && vectorized.isPresent());
    if (vectorized.isPresent()) {
      desc.batchContext = vectorized.get().batchContext();
      Wiring.connect(join, vectorized.get().root());
      originals.putAll(vectorized.get().originalsByCopy());
      heirs.putAll(vectorized.get().heirs());
    } else {
      heirs.put(model, join);
    }
    if (!filters || desc.residuals().isEmpty() || desc.testsConditions) {
      originals.values().remove(model);
      originals.put(join, model);
    }
    originals.forEach(
        (copy, original) -> {
          if (copy.getConf() instanceof ReduceSinkDesc) {
            HiveCompat.hashLike(original, copy);
          }
        });
  }

  /**
   * Gives a hash join the vectorized part of the tail, and returns who is to adopt the children of
   * which of Hive's operators.
   */
  public static Map<Operator<?>, Operator<?>> insteadOfHives(
      HashJoin join, JoinShape shape, HiveConf conf) throws HiveException, IOException {
    PlanNode hives = shape.join.node();
    JoinTail tail = new JoinTail(join, hives.operator(), shape, conf);
    tail.originals.forEach((copy, original) -> RowCounts.inherit(original, copy));
    return tail.heirs;
  }

  /** Gives a join that runs in another vertex, on some of the rows, a copy of the whole tail. */
  public static void besideHives(BatchJoin<?> join, JoinShape shape, HiveConf conf)
      throws HiveException, IOException {
    JoinTail tail = new JoinTail(join, Wiring.copy(shape.join.node().operator()), shape, conf);
    tail.heirs.forEach(Wiring::handOverChildren);
    List<Operator<?>> copies = Wiring.below(join);
    copies.forEach(copy -> HiveCompat.setOperatorId(copy, copy.getOperatorId() + "_HOT"));
    Wiring.smallSidesBelow(join)
        .forEach(standIn -> HiveCompat.setOperatorId(standIn, standIn.getOperatorId() + "_HOT"));
    copies.add(join);
    for (Operator<?> copy : copies) {
      RowCounts.countApart(tail.originals.getOrDefault(copy, copy), copy, conf);
      if (copy.getConf() instanceof FileSinkDesc) {
        HiveCompat.leaveCommitToTheOriginal(copy);
      } else if (copy.getConf() instanceof MapJoinDesc) {
        HiveCompat.shareNoHashTable(copy.getConf());
      }
    }
    Aggregates.neverGiveUpBelow(join);
  }
}
