package io.unskew.cli.doctor;

import io.unskew.cli.hive.TableInfo;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked of the doctor.
 *
 * @param key empty for the table's own bucket columns
 * @param sample the share of the rows to count, up to 1
 * @param goodFileBytes the file size to aim for
 */
record Request(
    List<String> key,
    PartitionSpec partition,
    @Nullable Integer buckets,
    double sample,
    long goodFileBytes) {
  /** A FROM and a WHERE clause for the rows to count. */
  String rowsOf(TableInfo table) {
    // TABLESAMPLE picks whole files or buckets, which would hide the very skew that is sought.
    String kept = sample < 1 ? " AND rand() < " + BigDecimal.valueOf(sample).toPlainString() : "";
    return "FROM " + table.name().sql() + " WHERE " + partition.condition() + kept;
  }

  /** From counted rows to the rows that they stand for. */
  long scale(long counted) {
    return Math.round(counted / sample);
  }
}
