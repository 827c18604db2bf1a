package io.unskew.cli.doctor;

import io.unskew.cli.hive.Sql;
import io.unskew.cli.hive.TableInfo;
import java.util.List;
import java.util.stream.Stream;

/** A way to assign rows to buckets: {@code CLUSTERED BY (columns) INTO count BUCKETS}. */
public record Bucketing(List<String> columns, int count, int version) {
  /** A transactional table cannot have more buckets. */
  static final int MOST = 4096;

  static Bucketing declaredBy(TableInfo table) {
    return new Bucketing(table.bucketColumns(), table.bucketCount(), table.bucketingVersion());
  }

  Bucketing withCount(int other) {
    return new Bucketing(columns, other, version);
  }

  /** By one more column, and by the hash that new tables use. */
  Bucketing withColumn(String column) {
    return new Bucketing(Stream.concat(columns.stream(), Stream.of(column)).toList(), count, 2);
  }

  /** SQL for a row's bucket. These two functions call the code that Hive buckets with. */
  String bucketSql() {
    String hash = version == 2 ? "murmur_hash" : "hash";
    return "((" + hash + "(" + Sql.names(columns) + ") & 2147483647) % " + count + ")";
  }

  String describe() {
    return "%d buckets by %s, bucketing_version %d"
        .formatted(count, String.join(", ", columns), version);
  }
}
