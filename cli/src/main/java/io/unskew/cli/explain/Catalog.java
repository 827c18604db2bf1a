package io.unskew.cli.explain;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.hive.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The declarations of the tables that one statement names. */
final class Catalog {
  private final HiveClient hive;
  private final Map<TableName, Optional<TableInfo>> tables = new HashMap<>();

  Catalog(HiveClient hive) {
    this.hive = hive;
  }

  /** Empty where the user may query a table, through a view perhaps, but not describe it. */
  Optional<TableInfo> table(TableName name) {
    return tables.computeIfAbsent(
        name, unknown -> hive.attempt(() -> TableInfo.describe(hive, name)));
  }

  boolean isSet(String setting, boolean value) {
    return hive.setting(setting).filter(String.valueOf(value)::equalsIgnoreCase).isPresent();
  }
}
