package io.unskew.evidence;

import static java.util.Collections.singletonList;

import io.unskew.balance.KeyProfile;
import io.unskew.hive.JoinKind;
import io.unskew.plan.Dependence;
import io.unskew.plan.Expressions;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Step;
import io.unskew.verdict.Evidence;
import java.util.Collections;
import java.util.Set;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;

/** The plan itself: a key that an earlier outer join or a cast from text can turn into NULL. */
public final class NullableKeys implements EvidenceSource {
  private final HiveConf conf;

  public NullableKeys(HiveConf conf) {
    this.conf = conf;
  }

  @Override
  public KeyProfile refine(KeyProfile known, Shuffle shuffle, ShuffleInput input)
      throws HiveException {
    // On any other side Hive drops the NULLs before the shuffle.
    if (shuffle.consumer().keepsUnmatchedRows(input.position())) {
      for (ScanProgram program : input.programs()) {
        if (program.keySlots().stream().allMatch(slot -> becomesNull(program, slot))) {
          KeyEncoder encoder = new KeyEncoder(shuffle, input, program, conf);
          long key = encoder.idOf(new Object[program.slotTypes().size()]);
          return known
              .assumingHot(singletonList(key), encoder.unmatchableKeys())
              .citing(Evidence.from(Evidence.Source.PLAN));
        }
      }
    }
    return known;
  }

  private static boolean becomesNull(ScanProgram program, int slot) {
    Set<Integer> behind = program.slotsNeededFor(singletonList(slot), step -> false);
    return program.steps().stream()
        .filter(step -> !Collections.disjoint(step.fills(), behind))
        .anyMatch(step -> isOuterJoin(step) || parsesText(step));
  }

  private static boolean isOuterJoin(Step step) {
    return step instanceof Step.Lookup && ((Step.Lookup) step).kind == JoinKind.OUTER;
  }

  private static boolean parsesText(Step step) {
    return step instanceof Step.Compute
        && Expressions.nodes(((Step.Compute) step).expression)
            .anyMatch(
                node ->
                    node instanceof ExprNodeGenericFuncDesc
                        && Dependence.classOf(((ExprNodeGenericFuncDesc) node).getGenericUDF())
                            .getSimpleName()
                            .matches("(Generic)?UDFTo.*")
                        && isText(node.getChildren().get(0))
                        && !isText(node));
  }

  private static boolean isText(ExprNodeDesc expression) {
    return expression.getTypeString().matches("string|(var)?char.*");
  }
}
