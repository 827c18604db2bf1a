package io.unskew.it.differential;

import io.unskew.it.Outcome;
import io.unskew.it.TestHive;
import java.util.function.Function;

/**
 * The ways in which a changed plan's reducers can take their rows. Each must give Hive's result.
 */
enum Reducing {
  IN_MEMORY(100_000_000, true),
  SPILLING(400, true),
  SORTED_BY_TEZ(100_000_000, false);

  private static final String TABLE_BYTES = "unskew.admin.max.hash.table.bytes";

  private final String tableBytes;
  private final String setting;

  Reducing(int tableBytes, boolean inBlocks) {
    this.tableBytes = Integer.toString(tableBytes);
    this.setting = "unskew.hash.join=" + inBlocks;
  }

  /** Gives {@code statement} the session's setting for this way. */
  Outcome run(TestHive hive, Function<String, Outcome> statement) {
    return hive.withSiteSetting(TABLE_BYTES, tableBytes, () -> statement.apply(setting));
  }

  /** For a script that reproduces a failure. */
  String script() {
    return "-- In hive-site.xml: %s=%s%nSET %s;".formatted(TABLE_BYTES, tableBytes, setting);
  }
}
