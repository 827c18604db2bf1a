package io.unskew.it.runtime;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Comparison;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After a bypass, hot and cold rows with one key must still meet in the next reducer. */
@Tag("long")
@ExtendWith(Prerequisites.class)
class CopiedSinkIT {
  private static final String FROM = " FROM typed o LEFT JOIN products p ON o.product = p.product";
  private static final String NOT_NATIVE = "hive.vectorized.execution.reducesink.new.enabled=false";

  /** Each value of each column belongs to both hot and cold rows. */
  private final TestHive hive =
      Shop.open()
          .once(
              "typed",
              """
              CREATE TABLE typed STORED AS ORC AS
              SELECT id, IF(id % 5 < 2, 'best-seller', concat('p', id)) product, k, k > 3 yes,
                     CAST(k AS TINYINT) tiny, k * 9007199254740L big, concat('é', k) name,
                     CAST(k / 4 AS DECIMAL(9,2)) price, CAST(k AS CHAR(4)) code,
                     CAST(concat(k, ' ') AS VARCHAR(4)) note, date_add('1969-12-25', k) day,
                     CAST(from_unixtime(k * 86399) AS TIMESTAMP) moment
              FROM (SELECT n id, IF(n % 13 = 0, NULL, n % 13 - 2) k FROM numbers) t""",
              "CREATE TABLE text_slots STORED AS TEXTFILE AS SELECT * FROM slots");

  @ParameterizedTest
  @ValueSource(
      strings = {
        NOT_NATIVE,
        "hive.vectorized.execution.reducesink.new.enabled=true",
        "mapreduce.job.reduces=-1 hive.exec.reducers.max=8 hive.exec.reducers.bytes.per.reducer=2000"
      })
  void keepsGroupsWhole(String settings) {
    String keys = "k, yes, tiny, big, name, price, code, note, day, moment";
    assertSameRows(
        "SELECT %1$s, count(p.weight)%2$s GROUP BY %1$s".formatted(keys, FROM),
        settings.split(" ", -1));
  }

  @Test
  void keepsGroupsWholeThatCountDistinctValues() {
    assertSameRows("SELECT k, sum(p.weight), count(DISTINCT tiny)" + FROM + " GROUP BY k");
  }

  @ParameterizedTest
  @ValueSource(strings = {NOT_NATIVE, "hive.vectorized.execution.reducesink.new.enabled=true"})
  void findsItsMatchesInTheNextJoin(String sink) {
    assertSameRows(
        "SELECT o.id, p.weight, s.shift" + FROM + " JOIN text_slots s ON o.k = s.slot",
        sink,
        "hive.vectorized.use.vector.serde.deserialize=false",
        "hive.vectorized.use.row.serde.deserialize=false");
  }

  /** The other side's sink, the cold rows' and the hot rows' may each be of another kind. */
  @ParameterizedTest
  @CsvSource({"k, 8", "name, -1", "day, -1", "k yes tiny big name day, 8", "k yes name, -1"})
  void findsItsMatchesByEachTypeOfKey(String columns, int reducers) {
    String keys = columns.replace(" ", ", ");
    String on =
        Arrays.stream(columns.split(" ", -1))
            .map("o.%1$s <=> t.%1$s"::formatted)
            .collect(joining(" AND "));
    hive.execute(
        "DROP TABLE IF EXISTS next_keys",
        "CREATE TABLE next_keys STORED AS ORC AS SELECT %1$s, count(*) n FROM typed GROUP BY %1$s"
            .formatted(keys));
    assertSameRows(
        "SELECT o.id, o.price, p.weight, t.n" + FROM + " JOIN next_keys t ON " + on,
        "mapreduce.job.reduces=" + reducers,
        "hive.exec.reducers.max=8",
        "hive.exec.reducers.bytes.per.reducer=2000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void aggregatesANullThatRepeats(String remedy) {
    hive.once(
        "prices",
        "CREATE TABLE prices (product_no INT, weight INT, price DECIMAL(7,2)) STORED AS ORC",
        "INSERT INTO prices VALUES (7, 3, NULL), (-1, 1, 5.00)");
    assertThat(
            hive.query(
                "SELECT o.day, min(p.price), max(p.price) FROM orders o JOIN prices p"
                    + " ON o.product_no = p.product_no AND o.amount > p.weight GROUP BY o.day",
                "unskew.remedy=" + remedy))
        .runsAHashJoin();
  }

  private void assertSameRows(String sql, String... settings) {
    Comparison bypassed =
        hive.query(sql, TestHive.with(settings, "unskew.remedy=bypass", "hive.cbo.enable=false"));
    assertThat(bypassed).bypassesAtLeast(6000);
    assertThat(bypassed.hooked().counter("ROWS_BYPASSED")).isLessThan(Shop.ORDERS / 2);
  }
}
