package io.unskew.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Clicks;
import io.unskew.it.Comparison;
import io.unskew.it.Layouts;
import io.unskew.it.Outcome;
import io.unskew.it.TestHive;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Generated writes leave the same files, by their names and the order of their rows. */
class FilesDifferentialIT {
  private static final long FIRST_SEED = Long.getLong("differential.seed", 43);
  private static final int QUERIES = Integer.getInteger("differential.queries", 17);

  private static final List<String> SWITCHES =
      List.of(
          "hive.vectorized.execution.enabled=false",
          "hive.vectorized.execution.reducesink.new.enabled=false",
          "hive.cbo.enable=false",
          "hive.stats.column.autogather=false",
          "unskew.disabled=block_sort",
          "unskew.disabled=parts");

  private final TestHive hive = Clicks.open();

  @Test
  void aFewWritesLeaveHivesFiles() {
    assertThat(stitchedAmong(40, 3)).isPositive();
  }

  @Test
  @Tag("long")
  void moreWritesLeaveHivesFiles() {
    assertThat(stitchedAmong(FIRST_SEED, QUERIES)).isGreaterThan(QUERIES / 3);
  }

  private int stitchedAmong(long firstSeed, int queries) {
    int stitched = 0;
    for (long seed = firstSeed; seed < firstSeed + queries; seed++) {
      World world = new World(seed);
      hive.once(world.database, world.statements().toArray(String[]::new));
      hive.once(world.database + " facts", world.facts().toArray(String[]::new));
      stitched +=
          check(new Dice(seed), world.database + ".facts", seed).counter("FILES_STITCHED") > 0
              ? 1
              : 0;
    }
    hive.execute("DROP TABLE laid");

    return stitched;
  }

  private Outcome check(Dice dice, String facts, long seed) {
    String key = dice.pick("v", "v", "hot", "hot, v");
    String order = dice.pick("sparse", "price", "hot", "b");
    String sort = order + dice.pick("", " DESC");
    boolean partitioned = dice.chance(0.4);
    String kind = dice.pick("buckets", "sorted buckets", "ORDER BY", "DISTRIBUTE BY", "SORT BY");
    String layout =
        !kind.endsWith("buckets")
            ? ""
            : "CLUSTERED BY (%s) %s INTO %d BUCKETS"
                .formatted(
                    key,
                    kind.equals("buckets") ? "" : "SORTED BY (" + sort + ")",
                    dice.between(2, 4));
    String clause =
        switch (kind) {
          case "ORDER BY" -> "ORDER BY " + sort + dice.pick("", " NULLS FIRST", " NULLS LAST");
          case "DISTRIBUTE BY" -> "DISTRIBUTE BY " + key;
          case "SORT BY" -> "DISTRIBUTE BY " + key + " SORT BY " + sort;
          default -> "";
        };
    String create =
        "CREATE TABLE laid (id INT, v INT, hot STRING, sparse BIGINT, price DECIMAL(9,2), b STRING) %s %s STORED AS %s"
            .formatted(
                partitioned ? "PARTITIONED BY (p STRING)" : "",
                layout,
                dice.pick("ORC", "ORC", "PARQUET", "TEXTFILE"));
    String sql =
        "INSERT %s TABLE laid %s SELECT id, IF(id %% 3 > 0, 0, v) v, IF(id %% 10 < 7, %s, string(id %% 9)) hot, sparse, price, hex(string(b)) b%s FROM %s %s"
            .formatted(
                dice.pick("INTO", "OVERWRITE"),
                partitioned ? "PARTITION (p)" : "",
                dice.pick("'hot'", "NULL"),
                partitioned ? ", IF(id % 7 < 5, 'many', IF(id % 2 = 0, 'few', NULL)) p" : "",
                dice.pick(
                    facts,
                    facts,
                    "(SELECT DISTINCT id, v, sparse, price, b FROM " + facts + ") regrouped"),
                clause);
    List<String> settings =
        new ArrayList<>(
            List.of(
                "unskew.min.rows=1",
                "mapreduce.job.reduces=4",
                "hive.optimize.sort.dynamic.partition.threshold=" + dice.pick("1", "-1")));
    SWITCHES.stream().filter(each -> dice.chance(0.2)).forEach(settings::add);
    boolean isOrdered = !kind.matches("buckets|DISTRIBUTE BY");

    Comparison write =
        Layouts.of(hive, create, sql, isOrdered ? order : "", settings.toArray(String[]::new));

    assertThat(write.difference().entrySet().stream().limit(5))
        .as(
            "seed %d: %s; %s; %s; the hook said %s",
            seed, create, sql, settings, write.hooked().statements())
        .isEmpty();
    return write.hooked();
  }
}
