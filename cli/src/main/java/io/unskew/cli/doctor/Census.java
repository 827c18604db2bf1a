package io.unskew.cli.doctor;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.report.Loads;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The first scan: it counts a table's rows by key, by bucket and by file at once. Hive returns a
 * few rows for each bucket and one for each file, however many keys there are.
 */
record Census(@Nullable KeySummary key, List<DataFile> files) {
  private static final int TOP_KEYS = 10;

  /**
   * Each group is a (bucket, key) or a (file, bucket). The windows then rank the keys of a bucket,
   * or the buckets of a file, and total them.
   */
  private static final String BY_KEY_AND_FILE =
      """
      SELECT file, bucket, n, total, members, placeholder, %1$s
      FROM (
        SELECT file, bucket, n, %1$s, file IS NULL AND (%2$s) AS placeholder,
          row_number() OVER (PARTITION BY file, if(file IS NULL, bucket, 0) ORDER BY n DESC) AS place,
          sum(n) OVER (PARTITION BY file, if(file IS NULL, bucket, 0)) AS total,
          count(*) OVER (PARTITION BY file, if(file IS NULL, bucket, 0)) AS members
        FROM (
          SELECT file, bucket, %1$s, count(*) AS n
          FROM (SELECT INPUT__FILE__NAME AS file, %3$s AS bucket, %4$s %5$s) scanned
          GROUP BY file, bucket, %1$s GROUPING SETS ((bucket, %1$s), (file, bucket))
        ) counted
      ) ranked
      WHERE place = 1 OR (file IS NULL AND (place <= %6$d OR placeholder))
      """;

  private record Group(
      @Nullable String file,
      int bucket,
      long rows,
      long total,
      long members,
      boolean placeholder,
      List<@Nullable String> key) {}

  static Census ofFiles(HiveClient hive, TableInfo table, Request request) {
    String sql =
        "SELECT INPUT__FILE__NAME, count(*) "
            + request.rowsOf(table)
            + " GROUP BY INPUT__FILE__NAME";
    return new Census(
        null,
        hive.query(
            sql, row -> new DataFile(row.getString(1), request.scale(row.getLong(2)), 0, false)));
  }

  static Census of(HiveClient hive, TableInfo table, Bucketing bucketing, Request request) {
    boolean declared = bucketing.equals(Bucketing.declaredBy(table));
    List<DataFile> files = new ArrayList<>();
    List<Group> keys = new ArrayList<>();
    for (Group group : hive.query(sql(table, bucketing, request), row -> read(row, request))) {
      if (group.file == null) {
        keys.add(group);
      } else {
        boolean inPlace = group.members == 1 && DataFile.bucketOf(group.file) == group.bucket;
        files.add(new DataFile(group.file, group.total, 0, declared && !inPlace));
      }
    }
    return new Census(profile(bucketing, declared, keys), files);
  }

  private static String sql(TableInfo table, Bucketing bucketing, Request request) {
    List<String> names = new ArrayList<>();
    List<String> casts = new ArrayList<>();
    for (String column : bucketing.columns()) {
      String name = "key" + names.size();
      names.add(name);
      casts.add("CAST(" + Sql.name(column) + " AS STRING) AS " + name);
    }
    return BY_KEY_AND_FILE.formatted(
        String.join(", ", names),
        names.stream().map(KeyCount::placeholderSql).collect(joining(" AND ")),
        bucketing.bucketSql(),
        String.join(", ", casts),
        request.rowsOf(table),
        TOP_KEYS);
  }

  private static Group read(ResultSet row, Request request) throws SQLException {
    List<@Nullable String> key = new ArrayList<>();
    for (int i = row.findColumn("key0"); i <= row.getMetaData().getColumnCount(); i++) {
      key.add(row.getString(i));
    }
    return new Group(
        row.getString("file"),
        row.getInt("bucket"),
        request.scale(row.getLong("n")),
        request.scale(row.getLong("total")),
        row.getLong("members"),
        row.getBoolean("placeholder"),
        key);
  }

  private static KeySummary profile(Bucketing bucketing, boolean declared, List<Group> groups) {
    Map<Integer, Long> rows = new HashMap<>();
    Map<Integer, Long> distinct = new HashMap<>();
    for (Group group : groups) {
      rows.put(group.bucket, group.total);
      distinct.put(group.bucket, group.members);
    }
    Loads loads = Loads.of(bucketing.count(), rows);
    double total = loads.total();
    List<KeyCount> keys =
        groups.stream()
            .map(
                group -> new KeyCount(group.key, group.rows, group.rows / total, group.placeholder))
            .sorted(
                Comparator.comparingLong(KeyCount::rows)
                    .reversed()
                    .thenComparing(key -> key.label()))
            .toList();
    return new KeySummary(
        bucketing,
        declared,
        Loads.of(bucketing.count(), distinct).total(),
        keys.stream().limit(TOP_KEYS).toList(),
        keys.stream().filter(KeyCount::placeholder).toList(),
        loads);
  }
}
