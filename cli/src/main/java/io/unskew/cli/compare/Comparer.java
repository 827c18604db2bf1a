package io.unskew.cli.compare;

import io.unskew.cli.compare.Comparison.Rows;
import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.script.ReadOnlyQuery;
import io.unskew.cli.script.SqlStatement;
import io.unskew.cli.terminal.Progress;
import io.unskew.cli.user.UserError;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Runs queries without and with the hook. */
final class Comparer {
  private final HiveClient hive;
  private final Progress progress;
  private final int rounds;
  private boolean warm;

  Comparer(HiveClient hive, Progress progress, int rounds) {
    this.hive = hive;
    this.progress = progress;
    this.rounds = rounds;
  }

  Comparison compare(SqlStatement statement, ReadOnlyQuery query) {
    if (!hive.hasHook()) {
      throw new UserError(
          "this server does not run Unskew: hive.semantic.analyzer.hook lacks " + HiveClient.HOOK);
    }
    hive.execute("SET unskew.mode=off");
    hive.execute("SET unskew.report.loads=true");
    String sql = Digest.sql(hive, query);
    warmUp();

    String running = "Running line " + statement.line();
    List<Run> without = new ArrayList<>();
    List<Run> with = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      progress.step(running + " without Unskew");
      without.add(Run.of(hive, "off", sql));
      progress.step(running + " with Unskew");
      with.add(Run.of(hive, "on", sql));
    }

    Digest expected = without.get(0).digest();
    Rows rows = judge(expected, with);
    if (rows == Rows.DIFFERENT) {
      progress.step(running + " without Unskew again");
      without.add(Run.of(hive, "off", sql));
      rows = judge(expected, without).same() ? rows : Rows.NOT_REPEATABLE;
    }
    return new Comparison(
        statement.line(), statement.summary(), rows, fastest(without), fastest(with));
  }

  static Rows judge(Digest expected, List<Run> runs) {
    if (runs.stream().map(Run::digest).allMatch(expected::equals)) {
      return Rows.IDENTICAL;
    }
    return runs.stream().map(Run::digest).allMatch(expected::equalsAfterRounding)
        ? Rows.IDENTICAL_AFTER_ROUNDING
        : Rows.DIFFERENT;
  }

  /** Or the first run, which is without the hook, would be charged for starting the Tez session. */
  private void warmUp() {
    if (!warm) {
      progress.step("Warming up the session");
      hive.lines("SELECT count(*), rand() FROM (SELECT explode(array(1, 2))) two");
      warm = true;
    }
  }

  private static Run fastest(List<Run> runs) {
    return Collections.min(runs, Comparator.comparingLong(Run::millis));
  }
}
