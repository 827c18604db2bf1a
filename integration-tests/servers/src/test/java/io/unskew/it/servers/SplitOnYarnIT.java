package io.unskew.it.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.EmbeddedServer;
import io.unskew.embedded.TaskRecorder;
import io.unskew.it.Clicks;
import io.unskew.it.Comparison;
import io.unskew.it.Outcome;
import io.unskew.it.TestHive;
import io.unskew.it.runtime.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.tez.TezSessionPoolManager;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The vertex manager in a real application master, which has only the jars that queries bring. */
@Tag("long")
@ExtendWith(Prerequisites.Isolated.class)
class SplitOnYarnIT {
  private static final String JOIN =
      "SELECT %s, m.name FROM clicks c JOIN members m ON same(c.member) = m.member";
  private static TestHive hive;

  @BeforeAll
  static void start() throws IOException {
    Map<String, String> site = Yarn.start(1);
    site.putAll(TestHive.settings(Clicks.ON_FOUR));
    site.put(TaskRecorder.RECOVERS_SETTING, "true");
    site.put("tez.dag.recovery.max.unflushed.events", "0");
    hive = Clicks.open(TestHive.get(site));
    hive.execute(
        "CREATE TEMPORARY FUNCTION crash AS '" + Crash.class.getName() + "'",
        "CREATE TEMPORARY FUNCTION kill_master AS '" + KillMaster.class.getName() + "'");
  }

  @AfterAll
  static void stop() {
    hive.session().close();
  }

  @Test
  void splitsInAWarmPooledSessionThatStartedWithoutTheJar() throws Exception {
    TezSessionPoolManager.closeIfNotDefault(SessionState.get().getTezSession(), false);
    try (EmbeddedServer server =
            hive.withSiteSetting(
                "hive.server2.tez.initialize.default.sessions",
                "true",
                () ->
                    hive.withSiteSetting(
                        "hive.server2.tez.default.queues",
                        "default",
                        hive.embedded()::startServer));
        Client client = new Client(hive, server, "ann")) {
      Comparison join =
          client.query(
              "SELECT c.id, m.name FROM (SELECT id, max(member) member FROM clicks GROUP BY id) c JOIN members m ON c.member = m.member");
      assertThat(join).isSplitWithin(1.3);
      assertThat(applicationOf(join.hooked())).isEqualTo(applicationOf(join.stock()));
      try (Client other = new Client(hive, server, "bob")) {
        assertThat(applicationOf(other.run("SELECT sum(id) FROM clicks")))
            .as("the session is the pool's")
            .isEqualTo(applicationOf(join.stock()));
      }
    }
  }

  private static String applicationOf(Outcome outcome) {
    return outcome.tasks().get(0).dag().replaceFirst("_\\d+$", "");
  }

  @Test
  void returnsTheSameRowsWhenAPartsContainerDies(@TempDir Path folder) throws IOException {
    String sql = JOIN.formatted("crash('%s', concat(c.id, m.city))");
    Path died = folder.resolve("hooked");
    assertThat(
            new Comparison(
                hive.run(
                    sql.formatted(Files.createFile(folder.resolve("stock"))), "unskew.mode=off"),
                hive.run(sql.formatted(died))))
        .isSplitWithin(1.3);
    assertThat(died).exists();
  }

  @ParameterizedTest
  @CsvSource({"parts, member", "split, same(member)"})
  void stitchesAHotBucketOnHdfs(String remedy, String key) {
    assertThat(
            hive.write(
                List.of(
                    "DROP TABLE IF EXISTS buckets",
                    "CREATE TABLE buckets (id INT, member INT) CLUSTERED BY (member) INTO 2 BUCKETS STORED AS PARQUET"),
                "INSERT OVERWRITE TABLE buckets SELECT id, " + key + " FROM clicks",
                "SELECT INPUT__FILE__NAME, id FROM buckets",
                "hive.exec.reducers.max=5"))
        .isStitchedAfter(remedy);
  }

  @Test
  void writesTheSameRowsWhenTheMasterRestartsAfterItsDecision(@TempDir Path folder) {
    Path killed = folder.resolve("killed");
    Outcome stock = hive.run(JOIN.formatted("concat(c.id, m.city)"), "unskew.mode=off");
    Outcome hooked =
        hive.run(
            "CREATE TABLE restarted STORED AS ORC AS "
                + JOIN.formatted("kill_master('" + killed + "', concat(c.id, m.city)) v"),
            "hive.query.reexecution.enabled=false");
    assertThat(killed).exists();
    assertThat(hooked.splitVertices()).hasSize(1);
    assertThat(new Comparison(stock, hive.run("SELECT * FROM restarted")))
        .returnsTheSameRowsAsStockHive();
  }
}
