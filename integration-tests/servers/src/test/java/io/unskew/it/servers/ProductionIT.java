package io.unskew.it.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unskew.embedded.StagesAFault;
import io.unskew.embedded.TaskHistory;
import io.unskew.embedded.TaskRun;
import io.unskew.it.Comparison;
import io.unskew.it.Outcome;
import io.unskew.it.Shop;
import io.unskew.it.Templates;
import io.unskew.it.TestHive;
import io.unskew.it.runtime.Prerequisites;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A busy HiveServer2 with the production template, parallel compilation and another hook. It runs
 * on LLAP, since Tez's local mode cannot run two queries at once.
 */
@Tag("long")
@ExtendWith(Prerequisites.Isolated.class)
class ProductionIT {
  private static final int SESSIONS = 8;
  private static final int STATEMENTS = 1000;

  private static TestHive hive;

  /** Stands for the lineage or policy hook that a server already has. */
  public static final class OtherHook extends AbstractSemanticAnalyzerHook {
    static final AtomicLong CALLS = new AtomicLong();

    @Override
    public void postAnalyze(HiveSemanticAnalyzerHookContext context, List<Task<?>> rootTasks) {
      CALLS.incrementAndGet();
    }
  }

  interface Work {
    void run(Client client, int session) throws SQLException, InterruptedException;
  }

  @BeforeAll
  static void start() throws IOException, InterruptedException {
    hive = open(SESSIONS);
  }

  static TestHive open(int sessions) throws IOException, InterruptedException {
    Map<String, String> site = Templates.site("hive-site-production.xml", "hive-site-access.xml");
    site.merge(
        "hive.semantic.analyzer.hook",
        OtherHook.class.getName(),
        (ours, other) -> other + "," + ours);
    site.put("unskew.admin.llap.installed", "true");
    site.put("hive.driver.parallel.compilation", "true");
    // Left to grow, Hive's pool would keep a metastore connection open in each of 100 threads.
    site.put("hive.server2.async.exec.threads", String.valueOf(sessions));
    site.putAll(Metric.JMX_ONLY);
    return Llap.open(site);
  }

  @Test
  void servesEightSessionsAtOnceEachWithItsOwnSettings() throws Exception {
    List<Outcome> stock = new ArrayList<>();
    for (int session = 0; session < SESSIONS; session++) {
      stock.add(hive.run(joinOf(session), "unskew.mode=off"));
    }
    List<Client> clients = connect();
    for (Client client : clients) {
      // One by one: application masters that start together in one JVM mix up LLAP's plugins.
      client.run("SELECT max(shift) FROM slots");
    }
    long otherHookCalls = OtherHook.CALLS.get();
    long rewritten = Metric.count("joins_rewritten");
    TaskHistory history = hive.embedded().watchTasks();

    runAtOnceAndClose(
        clients,
        (client, session) -> {
          Outcome hooked = client.run(joinOf(session));
          assertThat(hooked.messages()).hasSize(1);
          assertThat(new Comparison(stock.get(session), hooked))
              .isChangedBy(remedyOf(session))
              .isEvenedOut();
        });

    assertThat(history.tasks().stream().collect(Collectors.groupingBy(TaskRun::dag)).values())
        .hasSize(SESSIONS)
        .allMatch(tasks -> TaskHistory.imbalance(TaskHistory.loads(tasks, "Reducer 2")) < 1.3);
    assertThat(OtherHook.CALLS).hasValue(otherHookCalls + SESSIONS);
    assertThat(Metric.count("joins_rewritten")).isEqualTo(rewritten + SESSIONS);
  }

  @Test
  @StagesAFault
  void countsJoinsRefusalsFaultsAndTime() throws Exception {
    List<String> names = List.of("joins_seen", "joins_refused_even", "probes", "faults");
    Map<String, Long> expected = new HashMap<>();
    for (String name : names) {
      expected.put(name, Metric.count(name) + 1);
    }
    try (Client client = new Client(hive, "ann")) {
      assertThat(client.run("SELECT o.id FROM orders o JOIN slots s ON o.slot = s.slot").messages())
          .isEmpty();
      assertThat(client.set("unskew.min.rows=many").run(Shop.JOIN).messages())
          .singleElement()
          .asString()
          .contains("unskew.min.rows must be a whole number");
    }
    for (String name : names) {
      assertThat(Metric.count(name)).as(name).isEqualTo(expected.get(name));
    }
    assertThat(Metric.count("probe_millis")).isPositive();
  }

  @Test
  void restrictedListRefusesAnAdminsSetting() throws SQLException {
    try (Client client = new Client(hive, "eve")) {
      assertThatThrownBy(() -> client.set("unskew.admin.max.copies=1"))
          .hasMessageContaining("prefixed by a restricted variable");
    }
  }

  /**
   * An EXPLAIN probes and rewrites as a query does, and is quick enough to repeat this often. Only
   * the hook's own objects are weighed: Hive 4.0.1 keeps some of every statement, also without it.
   */
  @Test
  void leavesNoThreadsAndNoObjectsBehindInAThousandStatements() throws Exception {
    explainInEverySession(0, 80);
    int threads = threadsOutsideHivesPools().size();
    long bytes = Heap.bytesOf("io.unskew.");

    explainInEverySession(80, STATEMENTS);

    assertThat(threadsOutsideHivesPools())
        .noneMatch(name -> name.startsWith("unskew"))
        .hasSizeLessThanOrEqualTo(threads + SESSIONS);
    assertThat(bytes).isPositive();
    // The smallest object takes 16 bytes.
    assertThat(Heap.bytesOf("io.unskew.") - bytes).isLessThan(16L * STATEMENTS);
  }

  static List<String> threadsOutsideHivesPools() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> !name.startsWith("HiveServer2-"))
        .sorted()
        .toList();
  }

  private static void explainInEverySession(int first, int count) throws Exception {
    runAtOnceAndClose(
        connect(),
        (client, session) -> {
          for (int i = first + session; i < first + count; i += SESSIONS) {
            assertThat(client.run("EXPLAIN " + joinOf(i % 80)).text())
                .contains(" by " + remedyOf(session));
          }
        });
  }

  private static List<Client> connect() throws SQLException {
    List<Client> clients = new ArrayList<>();
    for (int session = 0; session < SESSIONS; session++) {
      clients.add(new Client(hive, "user" + session).set("unskew.remedy=" + remedyOf(session)));
    }
    return clients;
  }

  static void runAtOnceAndClose(List<Client> clients, Work work) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(clients.size());
    CyclicBarrier together = new CyclicBarrier(clients.size());
    try {
      List<Callable<Integer>> sessions = new ArrayList<>();
      for (int i = 0; i < clients.size(); i++) {
        int session = i;
        sessions.add(
            () -> {
              try (Client client = clients.get(session)) {
                together.await();
                work.run(client, session);
              }
              return session;
            });
      }
      for (Future<Integer> session : threads.invokeAll(sessions)) {
        session.get();
      }
    } finally {
      threads.shutdown();
      assertThat(threads.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    }
  }

  private static String joinOf(int variant) {
    return Shop.JOIN + " WHERE o.id >= " + 10 * variant;
  }

  private static String remedyOf(int session) {
    return session % 2 == 0 ? "salt" : "bypass";
  }
}
