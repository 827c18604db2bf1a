package io.unskew.it.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Clicks;
import io.unskew.it.Comparison;
import io.unskew.it.TestHive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each remedy for windows, aggregations and outer joins, on every Hive version. */
@ExtendWith(Prerequisites.class)
class RemediesIT {
  private final TestHive hive = Clicks.open();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "limit      | SELECT * FROM (SELECT id, channel, row_number() OVER (PARTITION BY member ORDER BY id DESC) n FROM clicks) t WHERE n = 1",
        "ranges     | SELECT id, sum(paid) OVER w, id - lag(id) OVER w, row_number() OVER w FROM clicks WINDOW w AS (PARTITION BY member ORDER BY id)",
        "stages     | SELECT channel, count(DISTINCT member), count(DISTINCT id), sum(paid), avg(paid) FROM clicks GROUP BY channel",
        "outer_salt | SELECT m.name, c.id FROM members m LEFT JOIN clicks c ON m.member = c.member AND c.id < m.member * 3"
      })
  void evensOut(String remedy, String sql) {
    assertThat(hive.query(sql, Clicks.MANY_TASKS)).isCuredBy(remedy).isBalancedWithin(1.25);
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "limit      | SELECT * FROM (SELECT id, dense_rank() OVER (PARTITION BY member ORDER BY id DIV 9 DESC) n FROM clicks) t WHERE n = 2",
        "ranges     | SELECT id, rank() OVER w, count(*) OVER w, sum(id) OVER w, max(id) OVER w FROM clicks WINDOW w AS (PARTITION BY member ORDER BY paid DESC)",
        "ranges     | SELECT id, paid / sum(paid) OVER w, min(id) OVER w, avg(paid) OVER w FROM clicks WINDOW w AS (PARTITION BY member)",
        "ranges     | SELECT id, row_number() OVER (ORDER BY id DESC) FROM clicks",
        "ranges     | SELECT id, sum(f) OVER (PARTITION BY member ORDER BY id) FROM (SELECT id, member, IF(id - lag(id) OVER (PARTITION BY member ORDER BY id) > 3, 1, 0) f FROM clicks) t",
        "stages     | SELECT channel, count(DISTINCT id) FROM clicks GROUP BY channel",
        "stages     | SELECT count(DISTINCT id), count(DISTINCT member), sum(paid) FROM clicks",
        "outer_salt | SELECT m.name, c.id FROM members m FULL JOIN clicks c ON m.member + 5 = c.member + 3"
      })
  void alsoEvensOut(String remedy, String sql) {
    evensOut(remedy, sql);
  }

  @Tag("long")
  @Test
  void keepsAggregatingWhereHiveWouldGiveUp() {
    Comparison totals =
        hive.query(
            "SELECT IF(id % 10 < 3, -1, id), sum(paid) FROM clicks GROUP BY IF(id % 10 < 3, -1, id)",
            "hive.map.aggr.hash.min.reduction=0.5",
            "hive.groupby.mapaggr.checkinterval=1000",
            "hive.vectorized.execution.enabled=false");
    assertThat(totals).isChangedBy("aggregation").isBalancedWithin(1.1);
  }
}
