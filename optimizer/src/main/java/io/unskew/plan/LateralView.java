package io.unskew.plan;

import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.Wiring;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.LateralViewJoinOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.LateralViewForwardDesc;
import org.apache.hadoop.hive.ql.plan.LateralViewJoinDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;
import org.apache.hadoop.hive.ql.plan.UDTFDesc;

/**
 * A lateral view whose function a sample can run. Its two branches start from one row: one selects
 * the row's own columns, the other the function's arguments.
 */
final class LateralView {
  /** Where the branches start. */
  final PlanNode fork;

  private final PlanNode end;
  private final PlanNode own;
  private final Deque<PlanNode> branch = new ArrayDeque<>();

  private LateralView(PlanNode end) {
    this.end = end;
    this.own = end.at(end.operator().getParentOperators().get(LateralViewJoinOperator.SELECT_TAG));
    this.fork = end.at(Wiring.parentOf(own.operator()));
    for (Operator<?> step =
            end.operator().getParentOperators().get(LateralViewJoinOperator.UDTF_TAG);
        !(step.getConf() instanceof LateralViewForwardDesc);
        step = Wiring.parentOf(step)) {
      branch.push(end.at(step));
    }
  }

  static Optional<LateralView> endingIn(PlanNode node) {
    return Optional.of(node)
        .filter(end -> end.desc() instanceof LateralViewJoinDesc)
        .map(LateralView::new)
        .filter(
            view ->
                view.own.desc() instanceof SelectDesc
                    && view.fork.desc() instanceof LateralViewForwardDesc
                    && view.function().isPresent());
  }

  private Optional<PlanNode> function() {
    return branch.stream().filter(step -> Step.Explode.follows(step.desc())).findFirst();
  }

  /**
   * For a scan program that has come as far as the fork. {@code follow} takes it through one
   * operator.
   */
  void addTo(ScanProgramBuilder program, java.util.function.Consumer<PlanNode> follow) {
    SelectDesc select = (SelectDesc) own.desc();
    List<Integer> slots =
        new ArrayList<>(
            select.isSelStarNoCompute()
                ? program.slotsOf(HiveCompat.columns(own.operator()))
                : program.compute(select.getColList()));
    branch.forEach(follow);
    slots.addAll(program.slotsOf(HiveCompat.columns(function().get().operator())));
    program.project(HiveCompat.outputNames((LateralViewJoinDesc) end.desc()), slots);
  }

  /** Returns the slots that the function fills. */
  static List<Integer> explode(PlanNode function, ScanProgramBuilder program) {
    List<Integer> arguments =
        program.slotsOf(HiveCompat.columns(Wiring.parentOf(function.operator())));
    List<Integer> fills =
        HiveCompat.columns(function.operator()).stream()
            .map(column -> program.newSlot(column.getType()))
            .collect(toList());
    program.add(new Step.Explode((UDTFDesc) function.desc(), arguments, fills));
    return fills;
  }
}
