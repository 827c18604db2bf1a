package io.unskew.it.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Comparison;
import io.unskew.it.Outcome;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import io.unskew.it.runtime.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Many sessions at once on the server of {@link ProductionIT}, which cancel a third of their
 * statements. It is not part of the build, since it takes a quarter of an hour. {@code
 * -Dsoak.sessions} and {@code -Dsoak.seconds} choose a shorter run, and {@code -Dsoak.mode=off}
 * shows what Hive leaves behind by itself.
 */
@ExtendWith(Prerequisites.Isolated.class)
class Soak {
  private static final int SESSIONS = Integer.getInteger("soak.sessions", 50);
  private static final String MODE = System.getProperty("soak.mode", "on");
  private static final List<String> QUERIES =
      List.of(
          Shop.JOIN,
          "SELECT p.product, o.id FROM products p FULL JOIN orders o ON o.product = p.product",
          "SELECT id, sum(amount) OVER (PARTITION BY product ORDER BY id) FROM orders",
          "SELECT id FROM orders QUALIFY row_number() OVER (PARTITION BY product ORDER BY id DESC) = 1",
          "SELECT product, count(DISTINCT id), count(DISTINCT slot) FROM orders GROUP BY product",
          "SELECT o.id, p.weight FROM (SELECT id, max(product) k FROM orders GROUP BY id) o JOIN products p ON o.k = p.product");

  private final Map<String, Integer> tally = new ConcurrentSkipListMap<>();
  private TestHive hive;
  private List<Outcome> stock;

  private record Remains(
      Map<String, Long> threads, long unskewsBytes, long heapMegabytes, int scratchFiles) {}

  @Test
  void failsNoStatementAndLeavesNothingBehind() throws Exception {
    hive = ProductionIT.open(SESSIONS);
    stock = QUERIES.stream().map(sql -> hive.run(sql, "unskew.mode=off")).toList();
    Remains before = remainsOfARun(Duration.ZERO);
    Remains after = remainsOfARun(Duration.ofSeconds(Integer.getInteger("soak.seconds", 600)));

    System.out.println("Soak: " + tally + "; before " + before + "; after " + after);
    assertThat(tally).containsKeys(MODE.equals("on") ? "changed" : "not changed", "cancelled");
    assertThat(Metric.count("faults")).isZero();
    assertThat(ProductionIT.threadsOutsideHivesPools())
        .noneMatch(name -> name.startsWith("unskew"));
    assertThat(scratchFiles()).noneMatch(file -> file.contains("unskew-"));
    assertThat(after.unskewsBytes).isLessThan(2 * before.unskewsBytes);
  }

  /** Each session runs at least one statement to its end. */
  private Remains remainsOfARun(Duration length) throws Exception {
    List<Client> clients = new ArrayList<>();
    for (int session = 0; session < SESSIONS; session++) {
      clients.add(
          new Client(hive, "user" + session)
              .set("unskew.mode=" + MODE)
              .set("unskew.remedy=" + (session % 4 == 0 ? "bypass" : "auto")));
      // One by one: application masters that start together in one JVM mix up LLAP's plugins.
      clients.get(session).run("SELECT max(shift) FROM slots");
    }
    Instant end = Instant.now().plus(length);
    ProductionIT.runAtOnceAndClose(
        clients,
        (client, session) -> {
          SplittableRandom random = new SplittableRandom(session);
          check(client, session % QUERIES.size());
          while (Instant.now().isBefore(end)) {
            int query = random.nextInt(QUERIES.size());
            if (random.nextInt(3) > 0) {
              check(client, query);
            } else {
              // From 4 ms to 16 s, so that some end while compiling, some in the probe and some in
              // the job.
              Duration delay = Duration.ofMillis(1L << random.nextInt(2, 15));
              count(
                  client.cancelAfter(delay, QUERIES.get(query))
                      ? "cancelled"
                      : "ended before its cancellation");
            }
          }
        });
    // A closed session's application master takes some seconds to stop.
    Thread.sleep(15_000);
    return new Remains(
        threadsByKind(), Heap.bytesOf("io.unskew."), Heap.bytesOf("") >> 20, scratchFiles().size());
  }

  private static Map<String, Long> threadsByKind() {
    return ProductionIT.threadsOutsideHivesPools().stream()
        .map(name -> name.replaceAll("[\\p{XDigit}-]*\\d[\\p{XDigit}-]*", "#"))
        .collect(Collectors.groupingBy(kind -> kind, TreeMap::new, Collectors.counting()));
  }

  private void check(Client client, int query) throws SQLException {
    Outcome hooked = client.run(QUERIES.get(query));
    assertThat(new Comparison(stock.get(query), hooked)).returnsTheSameRowsAsStockHive();
    count(
        hooked.changedVertices().isEmpty() && !hooked.console().contains(" split, and ")
            ? "not changed"
            : "changed");
  }

  private void count(String outcome) {
    tally.merge(outcome, 1, Integer::sum);
  }

  private List<String> scratchFiles() throws IOException {
    Path home = hive.embedded().home();
    try (Stream<Path> files =
        Stream.concat(
            Files.walk(home.resolve("scratch")), Files.walk(home.resolve("local-scratch")))) {
      return files.map(file -> home.relativize(file).toString()).toList();
    }
  }
}
