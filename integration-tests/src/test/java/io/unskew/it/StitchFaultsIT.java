package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unskew.embedded.TaskHistory;
import io.unskew.it.faults.SpyFileSystem;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hive.jdbc.HiveStatement;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens to a stitch, the table has all its rows once, or else its old contents. */
@Tag("long")
class StitchFaultsIT {
  private static final String BUCKETS =
      "CREATE TABLE laid (id INT, member INT) CLUSTERED BY (member) INTO 4 BUCKETS STORED AS ORC";
  private static final String INSERT = "INSERT OVERWRITE TABLE laid SELECT id, member FROM clicks";
  private static final String[] SETTINGS = TestHive.with(Layouts.SETTINGS, WritesIT.TRANSACTIONS);

  private final TestHive hive = Clicks.open();

  private static void whenAStitchWrites(SpyFileSystem.Interference interference) {
    QuickLocalFileSystem.interference =
        (operation, path) -> {
          if (path.getName().startsWith("whole-")) {
            interference.before(operation, path);
          }
        };
  }

  private static void failStitches(int times) {
    AtomicInteger left = new AtomicInteger(times);
    whenAStitchWrites(
        (operation, path) -> {
          if (left.getAndDecrement() > 0) {
            throw new IOException("The node is gone");
          }
        });
  }

  private void createWithOneRow(String properties) {
    hive.run(BUCKETS + properties, SETTINGS);
    hive.run("INSERT INTO laid VALUES (1, 2)", SETTINGS);
  }

  @AfterEach
  void tidyUp() {
    whenAStitchWrites((operation, path) -> {});
    hive.run("DROP TABLE IF EXISTS laid", SETTINGS);
  }

  @Test
  void aSecondAttemptWritesEachRowOnce() {
    failStitches(1);

    Comparison write = Layouts.of(hive, BUCKETS, INSERT, "");

    assertThat(write).isStitchedAfter("parts");
    assertThat(write.hooked().tasks())
        .anyMatch(task -> task.vertex().endsWith("Stitch") && task.attempt().endsWith("_1"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        " TBLPROPERTIES ('transactional'='true', 'transactional_properties'='insert_only')"
      })
  void theOldContentsStayIfEveryAttemptFails(String properties) {
    createWithOneRow(properties);
    failStitches(Integer.MAX_VALUE);

    assertThatThrownBy(() -> hive.run(INSERT, SETTINGS))
        .hasMessageContaining("unskew.disabled=stitch");
    assertThat(hive.run("SELECT * FROM laid", SETTINGS).rows()).containsExactly("1\t2");
  }

  @Test
  void smallFilesStayApartIfEveryAttemptFails() {
    failStitches(Integer.MAX_VALUE);

    Written.Both both =
        Written.compare(
            hive,
            "",
            "CREATE TABLE written STORED AS ORC AS SELECT c.id, m.name" + Clicks.JOINED,
            "mapreduce.job.reduces=-1",
            "hive.exec.reducers.max=4",
            "unskew.remedy=salt");

    assertThat(both.rows()).salts().says("small files could not be stitched");
    assertThat(both.files()).hasSize(4);
  }

  @Test
  void theOldContentsStayIfTheStatementIsCancelled() throws Exception {
    createWithOneRow("");
    CountDownLatch begun = new CountDownLatch(1);

    whenAStitchWrites(
        (operation, path) -> {
          begun.countDown();
          // Tez's local mode cannot kill a task, and Hive's cancelling waits for its end.
          Thread.sleep(3000);
        });

    try (Connection connection = hive.server().connect("ann");
        HiveStatement statement = (HiveStatement) connection.createStatement()) {
      statement.executeAsync(INSERT);
      assertThat(begun.await(2, TimeUnit.MINUTES)).isTrue();
      statement.cancel();
    }

    assertThat(hive.run("SELECT * FROM laid").rows()).containsExactly("1\t2");
  }

  @Test
  void theClientLearnsHowManyRowsWereWritten() throws SQLException {
    createWithOneRow("");
    TaskHistory history = hive.embedded().watchTasks();

    try (Connection connection = hive.server().connect("ann");
        Statement statement = connection.createStatement()) {
      assertThat(statement.executeUpdate(INSERT)).isEqualTo(40_000);
    }
    assertThat(history.tasks()).anyMatch(task -> task.counters().containsKey("FILES_STITCHED"));
  }
}
