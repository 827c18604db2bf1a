package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A nightly load of sales of which 60% have no model, so that the keys of both its joins are NULL.
 * All sizes are a hundredth of the real ones.
 */
@Tag("long")
class ChainedEtlIT {
  private static final String SALES =
      """
              CREATE TABLE car_sales STORED AS ORC AS SELECT substr(md5(concat('a', i)), 1, 16) id,
                from_unixtime(1600000000 + i * 200) sold, concat('N', i) receipt, substr(md5(concat('b', i)), 1, 17) chassis,
                concat('dealer ', pick(i, 1, 800)) dealer, concat('seller ', pick(i, 2, 8000)) seller,
                concat('buyer ', pick(i, 3, 150000)) buyer, concat('clerk ', pick(i, 4, 5000)) clerk,
                substr(md5(concat('c', i)), 1, 18) papers, CAST(pick(i, 5, 300000) AS DECIMAL(12,2)) price,
                IF(pick(i, 6, 10) < 6, NULL, string(pick(i, 7, 500))) model,
                IF(pick(i, 6, 10) < 6, NULL, concat('C', pick(i, 8, 200))) color
              FROM serials""";

  private final TestHive hive =
      Shop.open()
          .once(
              "car_sales",
              "CREATE TEMPORARY MACRO pick(i INT, salt INT, n INT) pmod(murmur_hash(i, salt), n)",
              "CREATE TABLE serials (i INT, block INT) CLUSTERED BY (block) SORTED BY (i) INTO 16 BUCKETS STORED AS ORC",
              "INSERT INTO serials SELECT i, i DIV 2000 FROM (SELECT posexplode(split(space(159999), ' ')) AS (i, x)) t",
              "CREATE TABLE car_models STORED AS ORC AS SELECT string(i) model, concat('model ', i) name, string(i % 50) series FROM serials WHERE i < 500",
              "CREATE TABLE car_colors STORED AS ORC AS SELECT concat('C', i DIV 50) color, string(i % 50) series, concat('color ', i) name FROM serials WHERE i < 10000");

  @Test
  void evensOutBothJoinsAndLeavesNoSmallFiles() {
    hive.run(SALES, TestHive.with(Clicks.MANY_TASKS, "unskew.mode=off"));

    Written.Both both =
        Written.compare(
            hive,
            "",
            "CREATE TABLE written STORED AS ORC AS SELECT s.*, m.name model_name, c.name color_name FROM car_sales s"
                + " LEFT JOIN car_models m ON s.model = m.model LEFT JOIN car_colors c ON s.color = c.color AND m.series = c.series",
            "unskew.min.rows=10000",
            "hive.merge.smallfiles.avgsize=160000",
            "mapreduce.job.reduces=24");
    assertThat(both.rows()).changesJoins(2).isBalancedWithin(1.3);
    assertThat(both.files()).allMatch(file -> file.length() >= 160_000);
    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
  }
}
