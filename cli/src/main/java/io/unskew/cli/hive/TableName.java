package io.unskew.cli.hive;

/** A table and its database. */
public record TableName(String database, String table) {
  public String sql() {
    return Sql.name(database) + "." + Sql.name(table);
  }

  public TableName withSuffix(String suffix) {
    return new TableName(database, table + suffix);
  }

  @Override
  public String toString() {
    return database + "." + table;
  }
}
