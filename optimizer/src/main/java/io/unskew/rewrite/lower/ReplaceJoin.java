package io.unskew.rewrite.lower;

import static java.util.Collections.singletonList;

import io.unskew.hive.Aggregates;
import io.unskew.hive.Wiring;
import io.unskew.exec.AddedOperator;
import io.unskew.exec.hashjoin.HashJoin;
import io.unskew.exec.hashjoin.RawSerDe;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.TableDesc;

/** Puts a hash join in the place of a vertex's merge join. */
public final class ReplaceJoin implements Edit {
  private final ReduceWork vertex;
  private final HashJoin join;

  private final Map<Operator<?>, Operator<?>> heirs;

  /**
   * The children of each key of {@code heirs} go to its value, which is the join or lies below it.
   */
  public ReplaceJoin(ReduceWork vertex, HashJoin join, Map<Operator<?>, Operator<?>> heirs) {
    this.vertex = vertex;
    this.join = join;
    this.heirs = heirs;
  }

  @Override
  public List<AddedOperator<?>> operators() {
    return join.withThoseAddedBelow();
  }

  @Override
  public void apply() {
    heirs.forEach(Wiring::handOverChildren);
    Aggregates.neverGiveUpBelow(join);
    vertex.setDummyOps(Wiring.smallSidesBelow(join));
    TableDesc raw = RawSerDe.insteadOf(vertex.getKeyDesc());
    vertex.setReducer(join);
    vertex.setKeyDesc(raw);
    // Hive waits for every tagged input, but reads only those that have a value descriptor.
    vertex.setTag(0);
    vertex.getTagToInput().put(0, join.getConf().bigFrom);
    vertex.getTagToInput().put(1, join.getConf().dimensionFrom);
    vertex.setTagToValueDesc(new ArrayList<>(singletonList(raw)));
  }
}
