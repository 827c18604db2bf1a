package io.unskew.rewrite.lower;

import static java.util.Collections.emptyList;

import io.unskew.hive.Wiring;
import io.unskew.plan.PlanNode;
import io.unskew.exec.AddedOperator;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.HashTableDummyOperator;
import org.apache.hadoop.hive.ql.plan.BaseWork;

/** Adds an operator beside a sink, so that Hive starts and closes it. Its rows come from a tap. */
public final class BranchOff implements Edit {
  private final PlanNode sink;
  private final AddedOperator<?> branch;

  public BranchOff(PlanNode sink, AddedOperator<?> branch) {
    this.sink = sink;
    this.branch = branch;
  }

  @Override
  public List<AddedOperator<?>> operators() {
    return branch.withThoseAddedBelow();
  }

  @Override
  public void apply() {
    Wiring.connect(sink.source(), branch);
    BaseWork vertex = sink.mainWork();
    List<HashTableDummyOperator> smallSides = Wiring.smallSidesBelow(branch);
    if (!smallSides.isEmpty()) {
      smallSides.addAll(vertex.getDummyOps() == null ? emptyList() : vertex.getDummyOps());
      vertex.setDummyOps(smallSides);
    }
  }
}
