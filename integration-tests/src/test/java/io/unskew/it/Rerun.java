package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.faults.ReorderingHook;
import io.unskew.it.faults.Saboteur;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Runs a query that loses a node halfway through the reducers that call {@code sabotage()}, or else
 * through those after the producer.
 */
final class Rerun {
  private static final String HOOKS =
      "hive.semantic.analyzer.hook=%s," + ReorderingHook.class.getName();

  private Rerun() {}

  /** Compares an undisturbed run of stock Hive with one in which {@code producer} runs twice. */
  static Comparison losing(String producer, Class<?> hook, String sql, String... settings) {
    return losing(producer, hook, sql, UnaryOperator.identity(), settings);
  }

  /** {@code result} gives each run the rows that are to be compared. */
  static Comparison losing(
      String producer,
      Class<?> hook,
      String sql,
      UnaryOperator<Outcome> result,
      String... settings) {
    TestHive hive = TestHive.get().withBuiltIn("sabotage", Saboteur.class);
    String[] inTheOrderWritten = TestHive.with(settings, "hive.cbo.enable=false");
    Saboteur.arm(() -> {});
    Outcome stock =
        result.apply(hive.run(sql, TestHive.with(inTheOrderWritten, "unskew.mode=off")));
    Saboteur.arm(hive.embedded(), producer);
    if (!sql.contains("sabotage(")) {
      Saboteur.strikeAfterFourOf(
          "Reducer " + (Integer.parseInt(producer.replaceAll("\\D", "")) + 1));
    }
    Outcome hooked =
        hive.run(
            sql,
            TestHive.with(
                inTheOrderWritten,
                HOOKS.formatted(hook.getName()),
                "tez.runtime.shuffle.fetch.failures.limit=1"));

    List<String> order =
        hooked.tasks().stream()
            .map(task -> task.vertex() + (task.attempt().endsWith("_0") ? "" : " again"))
            .toList();
    assertThat(order).as("the producer reran").contains(producer + " again");
    int rerun = order.indexOf(producer + " again");
    assertThat(
            order.subList(0, rerun).stream()
                .filter(
                    vertex -> vertex.startsWith("Reducer") && order.lastIndexOf(vertex) > rerun))
        .as("reducers that kept the first attempt's rows, in %s", order)
        .isNotEmpty();
    return new Comparison(stock, result.apply(hooked));
  }
}
