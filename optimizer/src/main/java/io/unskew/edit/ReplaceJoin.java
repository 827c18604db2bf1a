package io.unskew.edit;

import static java.util.Collections.singletonList;

import io.unskew.runtime.AddedOperator;
import io.unskew.runtime.join.HashJoin;
import io.unskew.runtime.join.RawSerDe;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.TableDesc;

/** Puts a hash join, with its own tail, in the place of a vertex's merge join. */
public final class ReplaceJoin implements Edit {
  private final ReduceWork vertex;
  private final HashJoin join;

  public ReplaceJoin(ReduceWork vertex, HashJoin join) {
    this.vertex = vertex;
    this.join = join;
  }

  @Override
  public List<AddedOperator<?>> operators() {
    return singletonList(join);
  }

  @Override
  public void apply() {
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
