package io.unskew.cli.doctor;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.report.Loads;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The second scan: it sends every row to its bucket under each candidate layout at once. */
record Trial(TableInfo table, Request request) {
  private static final String ROWS_PER_BUCKET =
      """
      SELECT layout, bucket, count(*)
      FROM (SELECT posexplode(array(%s)) AS (layout, bucket) FROM (SELECT *%s %s) scanned) placed
      GROUP BY layout, bucket
      """;

  private record Cell(int layout, int bucket, long rows) {}

  List<Prediction> run(HiveClient hive, List<Layout> layouts) {
    String sql =
        ROWS_PER_BUCKET.formatted(
            layouts.stream().map(Layout::bucketSql).collect(joining(", ")),
            layouts.stream()
                .filter(layout -> layout.salt() != null)
                .map(layout -> ", " + layout.salt() + " AS " + Sql.name(layout.saltColumn()))
                .collect(joining()),
            request.rowsOf(table));
    Map<Integer, Map<Integer, Long>> rows =
        hive
            .query(
                sql, row -> new Cell(row.getInt(1), row.getInt(2), request.scale(row.getLong(3))))
            .stream()
            .collect(
                Collectors.groupingBy(Cell::layout, Collectors.toMap(Cell::bucket, Cell::rows)));
    return IntStream.range(0, layouts.size())
        .mapToObj(i -> predict(layouts.get(i), rows.getOrDefault(i, Map.of())))
        .toList();
  }

  private Prediction predict(Layout layout, Map<Integer, Long> rows) {
    Loads loads = Loads.of(layout.bucketing().count(), rows);
    long apart = rows.getOrDefault(-1, 0L);

    return new Prediction(
        layout.kind(),
        layout.description(),
        layout.bucketing(),
        loads,
        apart,
        new LayoutCosts(table, layout).all(),
        new LayoutDdl(table, layout, request.partition()).statements());
  }
}
