package io.unskew.cli.compare;

import io.unskew.cli.compare.Comparison.Rows;
import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.script.ReadOnlyQuery;
import io.unskew.cli.script.SqlStatement;
import io.unskew.cli.terminal.Progress;
import io.unskew.cli.user.UserError;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Runs queries without and with the hook. */
final class Comparer {
  private static final long DEFAULT_MIN_ROWS = 1_000_000;

  private final HiveClient hive;
  private final Progress progress;
  private final int rounds;
  private boolean warm;

  Comparer(HiveClient hive, Progress progress, int rounds) {
    this.hive = hive;
    this.progress = progress;
    this.rounds = rounds;
  }

  /** One comparison, or one for each branch of a multi-table INSERT. */
  List<Comparison> compare(SqlStatement statement) {
    if (!hive.hasHook()) {
      throw new UserError(
          "this server does not run Unskew: hive.semantic.analyzer.hook lacks " + HiveClient.HOOK);
    }
    String now = hive.lines("SELECT CAST(current_timestamp AS STRING)").get(0);
    List<ReadOnlyQuery> queries = ReadOnlyQuery.in(statement.at(Instant.now(), now));
    if (queries.isEmpty()) {
      throw new UserError(
          "compare runs only a SELECT, or the SELECT of an INSERT or a CREATE TABLE");
    }
    return queries.stream().map(query -> compare(statement, query)).toList();
  }

  private Comparison compare(SqlStatement statement, ReadOnlyQuery query) {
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
    List<String> columns = List.of();
    if (rows == Rows.DIFFERENT) {
      progress.step(running + " without Unskew again");
      without.add(Run.of(hive, "off", sql));
      progress.step(running + " to find the columns that differ");
      Differences differences = Differences.of(hive, query);
      columns = differences.columns();
      if (differences.areOfOrderOnly()
          && with.stream().allMatch(run -> run.digest().rows() == expected.rows())) {
        rows = Rows.IDENTICAL_BUT_FOR_ORDER;
      } else if (!judge(expected, without).same()) {
        rows = Rows.NOT_REPEATABLE;
      }
    }
    long large =
        hive.setting("unskew.min.rows")
            .map(String::strip)
            .filter(StringUtils::isNumeric)
            .map(Long::valueOf)
            .orElse(DEFAULT_MIN_ROWS);
    return new Comparison(
        statement.file(),
        statement.line(),
        statement.summary(),
        rows,
        columns,
        Balance.of(fastest(without), fastest(with), large),
        fastest(without),
        fastest(with));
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
