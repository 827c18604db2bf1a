package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unskew.embedded.StagesAFault;
import io.unskew.it.faults.SpyFileSystem;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.thrift.transport.TTransportException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever goes wrong in the hook or the probe, the query runs on Hive's own plan. */
class FaultsIT {
  private static final String JOIN = Shop.JOIN.replace("FROM orders", "FROM spied");
  private static final String TWO_JOINS =
      JOIN
          + " UNION ALL SELECT o.id, o.day, c.name FROM spied o LEFT JOIN customers c ON o.customer = c.customer";

  private final TestHive hive = Shop.open();
  private final CountDownLatch hanging = new CountDownLatch(1);
  private final CountDownLatch released = new CountDownLatch(1);

  @BeforeEach
  void createTable() {
    SpyFileSystem.createOrders(hive, "spied");
  }

  @AfterEach
  void mendTheFileSystem() {
    released.countDown();
    SpyFileSystem.reset();
  }

  private void assertRunsUnchangedAndReportsOnce(String report, String... settings) {
    Comparison faulty = hive.query(TWO_JOINS, settings);

    assertThat(faulty).isUntouched();
    assertThat(faulty.hooked().messages())
        .filteredOn(message -> message.contains(report))
        .hasSize(1);
    assertThat(faulty.hooked().console()).doesNotContain("s3cr3t");
    assertThat(hive.embedded().log()).content().doesNotContain("s3cr3t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"list", "open"})
  @StagesAFault
  void aFileThatCannotBeRead(String failing) {
    SpyFileSystem.interfere(
        (operation, path) -> {
          if (operation.equals(failing)) {
            throw new AccessDeniedException("s3cr3t");
          }
        });
    assertRunsUnchangedAndReportsOnce(
        "fault while examining a shuffle: java.nio.file.AccessDeniedException");
  }

  @Test
  @StagesAFault
  void aMethodThatThisHiveLacks() {
    SpyFileSystem.interfere(
        (operation, path) -> {
          throw new NoSuchMethodError("Reader.rowsOptions");
        });
    assertRunsUnchangedAndReportsOnce("Reader.rowsOptions");
  }

  @Test
  @Gives(Refusal.FAULT)
  @StagesAFault
  void aCorruptFile() throws IOException {
    hive.execute("CREATE TABLE damaged STORED AS ORC AS SELECT * FROM orders");
    Files.writeString(
        hive.embedded().home().resolve("warehouse/damaged/000001_0"), "s3cr3t, and not ORC at all");

    // The query itself would fail on the file, with or without the hook; its EXPLAIN must not.
    String plan = hive.explain(Shop.JOIN.replace("FROM orders", "FROM damaged"));

    assertThat(plan)
        .containsOnlyOnce("fault while examining a shuffle")
        .contains(Refusal.FAULT.reason())
        .doesNotContain("Salted Reduce Sink", "s3cr3t");
  }

  @Test
  @StagesAFault
  void aMetastoreThatIsDown() throws Exception {
    Hive client = Hive.get(hive.session().conf());
    IMetaStoreClient real = client.getMSC();
    InvocationHandler downForTheProbe =
        (proxy, method, arguments) -> {
          if (method.getName().contains("ColumnStatistics")
              && StackWalker.getInstance()
                  .walk(
                      frames ->
                          frames.anyMatch(
                              f -> f.getClassName().startsWith("io.unskew.evidence")))) {
            throw new TTransportException("s3cr3t");
          }
          try {
            return method.invoke(real, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    client.setMSC(
        (IMetaStoreClient)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {IMetaStoreClient.class},
                downForTheProbe));
    try {
      assertRunsUnchangedAndReportsOnce("TTransportException");
    } finally {
      client.setMSC(real);
    }
  }

  @Test
  @StagesAFault
  void aMalformedAdminSetting() {
    Outcome stock = hive.run(JOIN, "unskew.mode=off");
    String plan =
        hive.withSiteSetting("unskew.admin.max.copies", "many", () -> hive.run(JOIN)).console();

    assertThat(plan)
        .containsOnlyOnce("unskew.admin.max.copies must be a whole number")
        .doesNotContain("Hot rows");
    assertThat(new Comparison(stock, hive.run(JOIN))).isEvenedOut();
  }

  @ParameterizedTest
  @ValueSource(strings = {"list", "open"})
  @Timeout(120)
  void aFileSystemThatHangs(String failing) {
    hangIn(failing);
    assertRunsUnchangedAndReportsOnce("sampling was cut short", "unskew.probe.timeout.ms=500");
  }

  @Test
  @Timeout(120)
  @Gives(Refusal.SERVER_OUT_OF_HEAP)
  void hungSamplesHoldABoundedPartOfTheServersHeap() {
    AtomicInteger hung = new AtomicInteger();
    SpyFileSystem.interfere(
        (operation, path) -> {
          if (operation.equals("open")) {
            hung.incrementAndGet();
            released.await();
          }
        });
    // For so many reducers, each sample's keys may take over 9 MB.
    String[] hurried = {"mapreduce.job.reduces=1024", "unskew.probe.timeout.ms=400"};
    String plan = "";
    for (int query = 0; query < 30 && !plan.contains("heap"); query++) {
      plan = hive.explain(JOIN, hurried);
    }

    assertThat(plan).contains("spied: no sample, because " + Refusal.SERVER_OUT_OF_HEAP.reason());
    assertThat(hung).hasValueBetween(1, 7);
    assertThat(hive.query(Shop.JOIN + " WHERE o.id <> 77")).isBalancedWithin(1.1);
    released.countDown();
    assertThat(hive.query(JOIN)).isBalancedWithin(1.1);
  }

  @Test
  void atTheDeadlineItUsesWhatItHas() {
    hive.execute("INSERT INTO spied SELECT * FROM orders");

    SpyFileSystem.interfere(
        (operation, path) -> {
          if (path.getName().endsWith("_copy_1")) {
            released.await();
          }
        });

    assertThat(hive.query(JOIN, "unskew.probe.timeout.ms=5000"))
        .isBalancedWithin(1.1)
        .says("spied: a sample of 20,000 rows")
        .says("cut short");
  }

  @Test
  @Timeout(120)
  void aCancelledQueryDoesNotWaitForTheProbe() throws Exception {
    hangIn("open");
    // Without the cancellation the statement would go on to succeed.
    try (Connection connection = hive.server().connect("hive");
        Statement statement = connection.createStatement()) {
      statement.execute("SET " + SpyFileSystem.INSTALLED);
      FutureTask<Boolean> query = new FutureTask<>(() -> statement.execute(JOIN));
      new Thread(query).start();
      hanging.await();
      statement.cancel();

      assertThatThrownBy(query::get).hasMessageContaining("cancelled");
      while (isProbing()) {
        Thread.sleep(20);
      }
      assertThat(hive.embedded().log()).content().doesNotContain("cut short after 30000");
    }
  }

  private static boolean isProbing() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(frame -> frame.getClassName().equals("io.unskew.hook.Probe"));
  }

  private void hangIn(String failing) {
    SpyFileSystem.interfere(
        (operation, path) -> {
          if (operation.equals(failing)) {
            hanging.countDown();
            released.await();
          }
        });
  }
}
