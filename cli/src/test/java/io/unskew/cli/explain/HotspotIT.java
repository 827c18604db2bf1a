package io.unskew.cli.explain;

import static io.unskew.cli.TestServer.file;
import static io.unskew.cli.TestServer.unskew;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.unskew.cli.TestServer;
import io.unskew.cli.hive.HiveClient;
import io.unskew.embedded.TaskHistory;
import io.unskew.embedded.TaskRun;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each remedy is run: it must give the same rows, and take load off the fullest reducer. */
class HotspotIT {
  private record Execution(List<String> rows, long fullestReducer) {}

  @Test
  void joinsAWindowsTotalsBack() {
    String sql =
        "SELECT *, sum(visit_id) OVER (PARTITION BY `user_id`) s, count(*) OVER w n FROM visits WHERE visit_id > 9 WINDOW w AS (PARTITION BY `user_id`)";

    assertThat(assertRemedied(sql, sql).topKey().share()).isCloseTo(0.2, within(0.02));
  }

  @Test
  void ranksInTwoSteps() {
    String sql =
        "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY country ORDER BY user_id DESC, order_id) r FROM orders o WHERE o.quantity > 1) x WHERE r <= 30 AND quantity > 2";

    assertThat(assertRemedied(sql, sql).kind()).isEqualTo(Hotspot.Kind.WINDOW);
  }

  @Test
  void groupsTwiceForCountDistinct() {
    String sql =
        """
        WITH o AS (SELECT * FROM orders)
        SELECT country, count(DISTINCT nullif(order_id, 7)) AS n, sum(quantity), 1 + max(user_id), count(*)
        FROM o WHERE quantity > 1 GROUP BY country HAVING count(*) > 1 ORDER BY n""";

    assertThat(assertRemedied(sql, sql).description())
        .isEqualTo("count(DISTINCT nullif(order_id, 7)) with GROUP BY country");
  }

  @Test
  void distributesADynamicPartition() {
    String sql =
        "INSERT OVERWRITE TABLE orders_by_country PARTITION (country) SELECT order_id, quantity, country FROM orders";

    assertThat(assertRemedied(sql, "SELECT * FROM orders_by_country").topKey().share())
        .isEqualTo(0.7);
  }

  @Test
  void offersNoRewriteThatItCannotVouchFor() {
    List<Hotspot> hotspots =
        hotspots(
            """
            SELECT lag(quantity) OVER (PARTITION BY country ORDER BY order_id) FROM orders;
            SELECT row_number() OVER (PARTITION BY country ORDER BY order_id) FROM orders;
            SELECT * FROM (SELECT row_number() OVER (ORDER BY order_id) r, quantity q FROM orders) x WHERE r = 1 OR q = 1;
            SELECT country, count(DISTINCT user_id), avg(quantity) FROM orders GROUP BY country;
            """,
            "--no-count");

    assertThat(hotspots)
        .hasSize(4)
        .allMatch(hotspot -> hotspot.statements().isEmpty() && hotspot.topKey() == null);
  }

  @Test
  void saysNothingOfAnEvenKey() {
    assertThat(hotspots("SELECT count(*) OVER (PARTITION BY user_id) FROM orders", "--count"))
        .isEmpty();
  }

  @Test
  void saysNothingOfARankingThatHiveTrimsInTheMappers() {
    String sql =
        "SELECT * FROM (SELECT rank() OVER (PARTITION BY country ORDER BY order_id) r FROM orders) x WHERE r <= 3";

    assertThat(hotspots(sql, "--count")).isEmpty();
    assertThat(execute(List.of(sql), null).fullestReducer).isLessThan(100);
  }

  private static Hotspot assertRemedied(String sql, String result) {
    Hotspot hotspot = hotspots(sql, "--count").get(0);
    assertThat(hotspot.statements()).isNotEmpty();

    Execution before = execute(List.of(sql), result.equals(sql) ? null : result);
    Execution after = execute(hotspot.statements(), result.equals(sql) ? null : result);

    assertThat(after.rows).isNotEmpty().isEqualTo(before.rows);
    assertThat(after.fullestReducer).isLessThan(before.fullestReducer * 2 / 3);
    return hotspot;
  }

  /** Returns the rows of the last statement, or of {@code readBack} if that one writes. */
  private static Execution execute(List<String> statements, String readBack) {
    List<String> all = Stream.concat(statements.stream(), Stream.ofNullable(readBack)).toList();
    TaskHistory history = TestServer.watchTasks();
    try (HiveClient hive = TestServer.connect()) {
      hive.execute("SET mapreduce.job.reduces=8");
      all.subList(0, all.size() - 1).forEach(hive::execute);
      List<String> rows =
          hive.query(all.get(all.size() - 1), HotspotIT::cells).stream().sorted().toList();
      return new Execution(
          rows,
          history.tasks().stream()
              .filter(task -> task.vertex().startsWith("Reducer"))
              .mapToLong(TaskRun::shuffledIn)
              .max()
              .orElseThrow());
    }
  }

  private static String cells(ResultSet row) throws SQLException {
    StringJoiner cells = new StringJoiner("|");
    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
      cells.add(row.getString(i));
    }
    return cells.toString();
  }

  private static List<Hotspot> hotspots(String sql, String counting) {
    return unskew("explain", file(sql), counting, "--json")
        .json(ExplainReport.class)
        .statements()
        .stream()
        .flatMap(statement -> statement.hotspots().stream())
        .toList();
  }
}
