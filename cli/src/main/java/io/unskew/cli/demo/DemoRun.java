package io.unskew.cli.demo;

import io.unskew.cli.report.Loads;
import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.HiveSession;
import io.unskew.embedded.TaskHistory;
import java.util.List;

/** The demo's join, run once. */
record DemoRun(List<String> plan, List<String> sortedRows, Loads loads) {
  static DemoRun of(EmbeddedHive hive, HiveSession session, String mode) {
    session.set("unskew.mode", mode);
    List<String> plan = session.query("EXPLAIN " + DemoCommand.SQL);
    TaskHistory history = hive.watchTasks();
    List<String> rows = session.query(DemoCommand.SQL);
    return new DemoRun(
        plan,
        rows.stream().sorted().toList(),
        new Loads(TaskHistory.loads(history.tasks(), "Reducer 2")));
  }
}
