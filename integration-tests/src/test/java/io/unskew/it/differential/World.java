package io.unskew.it.differential;

import io.unskew.it.TestHive;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Generated tables {@code t0} to {@code t3} with the columns {@code id, a, b, v}. The keys {@code
 * a} and {@code b} are skewed integers in a type drawn for the world; {@code t0} is the largest.
 */
final class World {
  static final int TABLES = 4;
  static final int KEYS = 60;

  /** A long run can share each world among more queries, since making one takes seconds. */
  private static final int QUERIES = Integer.getInteger("differential.queries.per.world", 20);

  /** A type, and how a small integer {@code %1$s} becomes a value of it. */
  private static final List<List<String>> TYPES =
      List.of(
          List.of("INT", "%s - 1"),
          List.of("TINYINT", "%s"),
          List.of("BIGINT", "9007199254740990 + %s"),
          List.of("STRING", "IF(%1$s = 0, '', concat('', %1$s))"),
          List.of("STRING", "concat('键\\001', %s)"),
          List.of("VARCHAR(9)", "concat(%1$s DIV 2, space(%1$s %% 2))"),
          List.of("CHAR(6)", "concat(%1$s DIV 2, space(%1$s %% 2))"),
          List.of("DECIMAL(9,2)", "%s / 4"),
          List.of("DECIMAL(30,8)", "%s * 100000000000000000"),
          List.of("DOUBLE", "(%s - 1) / 2"),
          List.of("FLOAT", "(%s - 1) / 2"),
          List.of("BINARY", "concat('b', %s)"),
          List.of("DATE", "date_add('1969-12-30', %s)"),
          List.of("TIMESTAMP", "from_unixtime(%s * 86399)"));

  private static final Map<String, List<String>> KEY_VALUES = new HashMap<>();

  final String database;
  private final Dice dice;
  private final List<String> typeOfA;
  private final List<String> typeOfB;
  private final List<String> statements = new ArrayList<>();

  World(long seedOfAQuery) {
    long seed = seedOfAQuery / QUERIES;
    database = "world_" + seed;
    dice = new Dice(~seed);
    typeOfA = dice.pick(TYPES);
    typeOfB = dice.pick(TYPES);
    statements.add("CREATE DATABASE " + database);
    for (int table = 0; table < TABLES; table++) {
      create(table, table == 0 ? dice.between(400, 1200) : dice.between(20, 90));
    }
  }

  /** They need the table {@code numbers} of {@link Shop}. */
  List<String> statements() {
    return statements;
  }

  /**
   * Adds the table {@code facts}: t0 three times over, in eight files, with two columns to
   * aggregate and three complex ones. One of its two partitions is empty.
   */
  List<String> facts() {
    return List.of(
        "CREATE TABLE %s.facts (id INT, a %s, b %s, v INT, sparse INT, price DECIMAL(9,2), tags ARRAY<STRING>, counts MAP<STRING,INT>, place STRUCT<x:INT,y:STRING>) PARTITIONED BY (lot INT) CLUSTERED BY (id) INTO 8 BUCKETS STORED AS ORC"
            .formatted(database, typeOfA.get(0), typeOfB.get(0)),
        "ALTER TABLE %s.facts ADD PARTITION (lot = 0)".formatted(database),
        "INSERT INTO %1$s.facts PARTITION (lot = 1) SELECT id * 3 + j, a, b, IF(id %% 5 < 3, 0, v), IF(id %% 97 < 2, id, NULL), (id * 7 + j) %% 53 / 4, split(repeat('t,', id %% 3), ','), map('v', v), named_struct('x', nullif(j, 1), 'y', string(id)) FROM %1$s.t0 LATERAL VIEW explode(array(0, 1, 2)) t AS j"
            .formatted(database));
  }

  /** The values of a key column as text, hot or not. */
  List<String> keyValues(String column, TestHive hive) {
    return KEY_VALUES.computeIfAbsent(
        database + column,
        unused ->
            hive
                .run("SELECT DISTINCT CAST(%s AS STRING) FROM %s.t0".formatted(column, database))
                .rows()
                .stream()
                .sorted()
                .toList());
  }

  private void create(int table, int rows) {
    String name = database + ".t" + table;
    boolean partitioned = dice.chance(0.25);
    statements.add(
        "CREATE TABLE %s (id INT, a %s, b %s%s %s STORED AS %s"
            .formatted(
                name,
                typeOfA.get(0),
                typeOfB.get(0),
                partitioned ? ") PARTITIONED BY (v INT)" : ", v INT)",
                dice.chance(0.2)
                    ? "CLUSTERED BY (a) SORTED BY (a) INTO " + dice.between(2, 4) + " BUCKETS"
                    : "",
                dice.pick("ORC", "ORC", "ORC", "PARQUET", "SEQUENCEFILE")));
    double skew = table == 0 ? 1 : 0.15;
    statements.add(
        "INSERT INTO %s SELECT n, %s, %s, n %% 3 FROM default.numbers WHERE n < %d"
            .formatted(name, key(typeOfA, skew), key(typeOfB, skew), rows));
    if (partitioned) {
      statements.add("ALTER TABLE " + name + " ADD PARTITION (v = 9)");
    }
    if (dice.chance(0.5)) {
      statements.add("ANALYZE TABLE " + name + " COMPUTE STATISTICS FOR COLUMNS");
    }
  }

  private String key(List<String> type, double skew) {
    int nulls = dice.chance(0.6) ? (int) (skew * dice.between(5, 45)) : 0;
    int hot = nulls + (int) (skew * dice.between(0, 50));
    String draw = "pmod(n * %d, 101)".formatted(dice.between(2, 99));
    String number =
        "(CASE WHEN %1$s < %2$d THEN NULL WHEN %1$s < %3$d THEN n %% %4$d ELSE pmod(n * %5$d, %6$d) END)"
            .formatted(
                draw, nulls, hot, dice.between(1, 3), dice.pick(List.of(1, 7, 11, 13)), KEYS);
    return "CAST(%s AS %s)".formatted(type.get(1).formatted(number), type.get(0));
  }
}
