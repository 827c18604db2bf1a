package io.unskew.bench;

import static java.util.stream.Collectors.joining;

import com.sun.management.ThreadMXBean;
import io.unskew.cli.terminal.Text;
import io.unskew.embedded.HiveSession;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Whether the hook's cost grows faster than Hive's own, with the joins of a plan and the partitions
 * of a table.
 */
record Growth(HiveSession session, Runner runner) {
  private static final int SAMPLES = 3;

  /**
   * Of one EXPLAIN. The bytes are those that its own thread allocates; the samples have a budget of
   * their own.
   */
  private record Cost(double seconds, double megabytes) {}

  /** It needs the tables of {@link Overheads} and {@link ManyPartitions}. */
  String measure() {
    MarkdownTable table =
        new MarkdownTable(
            "plan",
            "Hive compiles it in, s",
            "the hook adds, s",
            "Hive allocates, MB",
            "the hook adds, MB");
    Map<String, String> plans = new LinkedHashMap<>();
    Stream.of(5, 50).forEach(joins -> plans.put(joins + " joins", chainOf(joins)));
    Stream.of(1_000, 10_000)
        .forEach(
            days ->
                plans.put(
                    Text.count(days, "partition"),
                    "SELECT o.id, p.price FROM days o JOIN products p ON o.product = p.product WHERE day < "
                        + days));
    plans.forEach(
        (name, query) -> {
          Cost hive = median(query, "off");
          Cost both = median(query, "on");
          table.add(
              name,
              MarkdownTable.number(hive.seconds, 2),
              MarkdownTable.number(both.seconds - hive.seconds, 2),
              MarkdownTable.number(hive.megabytes, 0),
              MarkdownTable.number(both.megabytes - hive.megabytes, 0));
        });
    return table.toString();
  }

  /** Each join is skewed, and has a key of its own. */
  private static String chainOf(int joins) {
    return IntStream.range(0, joins)
        .mapToObj(i -> " LEFT JOIN products p%1$d ON o.color + %1$d = p%1$d.price".formatted(i))
        .collect(joining("", "SELECT * FROM orders o", ""));
  }

  private Cost median(String query, String mode) {
    List<Cost> runs = Stream.generate(() -> costOf(query, mode)).limit(SAMPLES).toList();
    return new Cost(
        Statistics.median(runs.stream().mapToDouble(Cost::seconds)),
        Statistics.median(runs.stream().mapToDouble(Cost::megabytes)));
  }

  private Cost costOf(String query, String mode) {
    runner.outdateSamples();
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long bytes = threads.getCurrentThreadAllocatedBytes();
    long start = System.nanoTime();
    session.with(
        Map.of("unskew.mode", mode, "hive.auto.convert.join", "false"),
        () -> session.query("EXPLAIN " + query));
    return new Cost(
        (System.nanoTime() - start) / 1e9,
        (threads.getCurrentThreadAllocatedBytes() - bytes) / 1e6);
  }
}
