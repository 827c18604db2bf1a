package io.unskew.it.sweep;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.exec.hashjoin.BatchJoinDesc;
import io.unskew.it.Comparison;
import io.unskew.it.Outcome;
import io.unskew.it.TestHive;
import io.unskew.remedy.bypass.task.HotKeyJoinDesc;
import java.util.List;
import java.util.function.Function;
import org.assertj.core.api.SoftAssertions;

/** Runs a query on stock Hive, then through the hash join's tail and through the bypass's. */
final class Tails {
  private static final String[] SETTINGS = {
    "hive.cbo.enable=false", "mapreduce.job.reduces=3", "unskew.min.rows=1", TailSpy.SETTING
  };

  private final TestHive hive;

  Tails(TestHive hive) {
    this.hive = hive;
  }

  /** {@code blame} names the expressions that make two results differ. */
  void assertSameRows(
      String sql, List<Expression> expressions, Function<Comparison, List<String>> blame) {
    boolean vectorized = expressions.stream().allMatch(Expression::vectorized);
    Outcome stock = hive.run(sql, TestHive.with(SETTINGS, "unskew.mode=off"));
    assertThat(stock.rows()).isNotEmpty();
    SoftAssertions softly = new SoftAssertions();
    for (String remedy : List.of("salt", "bypass")) {
      Outcome hooked = runWith(remedy, sql);
      assertThat(String.join("\n", hooked.statements()))
          .contains(" by " + remedy + ";", "Reducers run a hash join");
      assertThat(hooked.counter(remedy.equals("salt") ? "ROWS_SPREAD" : "ROWS_BYPASSED"))
          .isPositive();
      softly
          .assertThat(TailSpy.lastJoins())
          .as("whether the tails are vectorized after a %s", remedy)
          .extracting(BatchJoinDesc::isVectorized)
          .hasSize(remedy.equals("salt") ? 1 : 2)
          .containsOnly(vectorized);
      Comparison comparison = new Comparison(stock, hooked);
      if (!comparison.difference().isEmpty()) {
        softly.fail("After a %s:%n%s", remedy, String.join("\n", blame.apply(comparison)));
      }
      if (remedy.equals("bypass")) {
        assertBothPathsRan(hooked, expressions);
      }
    }
    softly.assertAll();
  }

  /** With room for more hot keys, a bypass of so small a table would leave the reducers nothing. */
  private Outcome runWith(String remedy, String sql) {
    return hive.withSiteSetting(
        "unskew.admin.max.hot.keys",
        "1",
        () ->
            hive.run(
                sql, TestHive.with(SETTINGS, "unskew.remedy=" + remedy, "unskew.report.all=true")));
  }

  private static void assertBothPathsRan(Outcome bypassed, List<Expression> expressions) {
    long shuffled =
        bypassed.loads(bypassed.changedVertices().get(0)).stream().mapToLong(n -> n).sum();
    assertThat(shuffled)
        .as("rows that the reducers joined")
        .isGreaterThan(EdgeType.VALUES * EdgeType.VALUES);
    if (expressions.stream().allMatch(Expression::vectorized)) {
      assertThat(TailSpy.lastJoins())
          .as("a Hot Key Join with a shortcut")
          .anyMatch(join -> join instanceof HotKeyJoinDesc hot && hot.shortcut != null);
    }
  }
}
