package io.unskew.driver;

import io.unskew.rewrite.lower.Change;
import io.unskew.plan.Stage;
import io.unskew.remedy.Proposal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Applies the first of some proposals that meets no fault. */
final class FirstThatWorks {
  /** Its place among the proposals. All before it met a fault. */
  final int place;

  /** False if the gate stayed shut. */
  final boolean applied;

  private FirstThatWorks(int place, boolean applied) {
    this.place = place;
    this.applied = applied;
  }

  /** If all of them fail, it throws the first fault. */
  static FirstThatWorks apply(List<Proposal> proposals, Stage stage, Choice.Gate gate)
      throws HiveException {
    List<Throwable> faults = new ArrayList<>();
    for (Proposal proposal : proposals) {
      boolean applied;
      try {
        Change change = new Change(stage, proposal.edits.make());
        change.rehearse();
        applied = gate.isOpen();
        if (applied) {
          gate.pass();
          change.apply();
        }
      } catch (HiveException | IOException | RuntimeException | LinkageError fault) {
        faults.add(fault);
        continue;
      }
      faults.stream().findFirst().ifPresent(gate::fellBack);
      return new FirstThatWorks(faults.size(), applied);
    }
    throw new HiveException(faults.get(0));
  }
}
