package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.TaskRun;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Under the settings of a real cluster, a changed plan does no more work than Hive's own. */
@Tag("long")
class ClusterSettingsIT {
  private final TestHive hive = Clicks.open();

  private void createWideClicks(String table, int hotOneIn) {
    hive.once(
        table,
        ("CREATE TABLE %s STORED AS ORC AS SELECT id, IF(id %% %d = 0, 7, id * 7919 %% 1999) member,"
                + " repeat(sha2(CAST(id AS STRING), 512), 8) payload FROM clicks")
            .formatted(table, hotOneIn));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void wideRowsGetTheReducersThatTezWouldChoose(boolean analyzed) {
    String table = "wide_clicks_" + analyzed;
    createWideClicks(table, 8);
    if (analyzed) {
      hive.execute("ANALYZE TABLE " + table + " COMPUTE STATISTICS FOR COLUMNS");
    }
    Comparison automatic =
        hive.query(
            "SELECT max(concat(w.payload, m.name)) FROM %s w JOIN members m ON w.member = m.member"
                .formatted(table),
            "mapreduce.job.reduces=-1",
            "hive.tez.auto.reducer.parallelism=true",
            "hive.exec.reducers.max=24",
            "hive.tez.min.partition.factor=0.1",
            "hive.exec.reducers.bytes.per.reducer=" + (analyzed ? 1_800_000 : 400_000));

    assertThat(automatic).salts();
    assertThat(automatic.hooked().loads("Reducer 2"))
        .as("for 41 MB")
        .hasSize(24)
        .hasSizeGreaterThanOrEqualTo(automatic.stock().loads("Reducer 2").size());
  }

  @Test
  void coldRowsSpillNoMoreThanStockHivesUnderALargeSortBuffer() {
    createWideClicks("wide_clicks_false", 8);
    Comparison buffered =
        hive.query(
            "SELECT m.city, max(concat(w.payload, m.name)) FROM wide_clicks_false w JOIN members m ON w.member = m.member GROUP BY m.city",
            "unskew.remedy=bypass",
            "tez.runtime.io.sort.mb=1024");

    assertThat(buffered).bypassesAtLeast(5000).runsAHashJoin();
    assertThat(spilled(buffered.hooked())).isLessThanOrEqualTo(spilled(buffered.stock()));
  }

  private static long spilled(Outcome outcome) {
    return outcome.tasks().stream()
        .filter(task -> task.vertex().startsWith("Map"))
        .mapToLong(TaskRun::bytesSpilled)
        .sum();
  }

  /** The first 500 rows of a reducer have nearly as many keys, unless they are sorted. */
  @ParameterizedTest
  @CsvSource({"salt, sum(c.id)", "bypass, sum(c.id)", "salt, max(1D * c.id)"})
  void aPartialGroupByOnTheKeyStillShrinksTheNextShuffle(String remedy, String aggregate) {
    Comparison grouped =
        hive.query(
            "SELECT m.member, m.name, " + aggregate + Clicks.JOINED + " GROUP BY m.member, m.name",
            TestHive.with(
                Clicks.MANY_TASKS,
                "unskew.remedy=" + remedy,
                "hive.map.aggr.hash.min.reduction=0.21",
                "hive.map.aggr.hash.min.reduction.stats=false",
                "hive.groupby.mapaggr.checkinterval=" + (remedy.equals("salt") ? 100 : 300)));

    assertThat(grouped).isCuredBy(remedy).runsAHashJoin();
    assertThat((double) regrouped(grouped.hooked())).isLessThan(1.1 * regrouped(grouped.stock()));
  }

  private static long regrouped(Outcome outcome) {
    return outcome.loads("Reducer 3").stream().mapToLong(Long::longValue).sum();
  }

  @Test
  void groupsThatMayNotFitInMemoryKeepTheKeysOrder() {
    hive.once(
        "many clicks",
        "CREATE TABLE many_clicks STORED AS ORC AS SELECT id * 16 + i id, member FROM clicks LATERAL VIEW posexplode(split(space(15), ' ')) t AS i, blank");
    String sql =
        "SELECT m.name, %s FROM many_clicks c JOIN members m ON c.member = m.member GROUP BY m.name";
    String[] two = {"mapreduce.job.reduces=2", "unskew.remedy=salt"};

    assertThat(hive.explain(sql.formatted("count(DISTINCT c.id)"), two))
        .contains("in the key's order");
    assertThat(hive.explain(sql.formatted("sum(c.id)"), two))
        .contains("Spilling Hash Join")
        .doesNotContain("in the key's order");
  }
}
