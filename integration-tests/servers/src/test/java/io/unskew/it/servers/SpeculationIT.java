package io.unskew.it.servers;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Clicks;
import io.unskew.it.Comparison;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import io.unskew.it.runtime.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two attempts of one task at the same time, which takes a real cluster. */
@Tag("long")
@ExtendWith(Prerequisites.Isolated.class)
class SpeculationIT {
  private static final String TOTALS =
      "SELECT p.category, count(*), sum(o.id) FROM orders o JOIN products p ON o.product = p.product WHERE stall('%s', o.day) > '' GROUP BY p.category";

  private static TestHive hive;

  @BeforeAll
  static void start() throws IOException {
    // Tez puts a second attempt on another node.
    Map<String, String> site = Yarn.start(2);
    site.put("tez.history.logging.service.class", Speculator.class.getName());
    site.put("fs.hdfs.impl", StallingHdfs.class.getName());
    hive = Shop.open(TestHive.get(site));
    hive.execute("CREATE TEMPORARY FUNCTION stall AS '" + Stall.class.getName() + "'");
  }

  @AfterAll
  static void stop() {
    hive.session().close();
  }

  /** A stalled attempt never ends, so only the other can have finished the query. */
  @Timeout(120)
  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void returnsTheSameRowsWhenASecondAttemptOvertakesTheFirst(String remedy, @TempDir Path folder)
      throws IOException {
    Path alreadyStalled = Files.createFile(folder.resolve("stock"));
    Path stalled = folder.resolve("hooked");

    Comparison join =
        new Comparison(
            hive.run(TOTALS.formatted(alreadyStalled), "unskew.mode=off"),
            hive.run(TOTALS.formatted(stalled), "unskew.remedy=" + remedy));

    assertThat(stalled).exists();

    assertThat(join).isChangedBy(remedy).isEvenedOut();
  }

  @Timeout(120)
  @Test
  void aSplitJoinTakesTheSecondAttemptsRows(@TempDir Path folder) throws IOException {
    Clicks.open(hive);
    String sql =
        "SELECT c.id, m.name FROM clicks c JOIN members m ON CAST(stall('%s', c.member) AS INT) = m.member";
    Path stalled = folder.resolve("hooked");
    assertThat(
            new Comparison(
                hive.run(
                    sql.formatted(Files.createFile(folder.resolve("stock"))),
                    with(Clicks.ON_FOUR, "unskew.mode=off")),
                hive.run(sql.formatted(stalled), Clicks.ON_FOUR)))
        .isSplitWithin(1.3);
    assertThat(stalled).exists();
  }

  @Timeout(180)
  @Test
  void aStitchedBucketHasEachRowOnce() throws IOException {
    Clicks.open(hive);
    FileSystem hdfs = FileSystem.get(SessionState.get().getConf());
    hdfs.createNewFile(StallingHdfs.TRIGGER);

    assertThat(
            hive.write(
                List.of(
                    "DROP TABLE IF EXISTS buckets",
                    "CREATE TABLE buckets (id INT, member INT) CLUSTERED BY (member) INTO 2 BUCKETS STORED AS ORC"),
                "INSERT OVERWRITE TABLE buckets SELECT id, member FROM clicks",
                "SELECT INPUT__FILE__NAME, id FROM buckets",
                with(Clicks.ON_FOUR, "hive.exec.reducers.max=5")))
        .isStitchedAfter("parts");
    assertThat(hdfs.exists(StallingHdfs.TRIGGER)).as("an attempt has stalled").isFalse();
  }
}
