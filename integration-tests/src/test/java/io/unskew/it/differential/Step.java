package io.unskew.it.differential;

import io.unskew.it.Clicks;
import java.util.ArrayList;
import java.util.List;

/**
 * A generated statement over a {@link World}, of a kind that one remedy serves. Where its result
 * depends on an order, that order has no ties.
 */
final class Step {
  /** A kind is named after its remedy, unless {@link #SALTED} has it. */
  static final List<String> KINDS =
      List.of(
          "split",
          "limit",
          "ranges",
          "stages",
          "outer_salt",
          "write",
          "salt",
          "bypass",
          "many-to-many",
          "in the join's reducer",
          "aggregation");

  private static final List<String> SALTED = KINDS.subList(8, 10);

  private static final List<String> SWITCHES =
      List.of(
          "hive.vectorized.execution.enabled=false",
          "hive.vectorized.execution.reducesink.new.enabled=false",
          "hive.cbo.enable=false",
          "hive.map.aggr=false",
          "hive.optimize.topnkey=false",
          "hive.tez.auto.reducer.parallelism=true");

  final String kind;
  final String remedy;
  final String sql;
  final String[] settings;

  /** For a write: what makes its table anew. */
  final List<String> setUp = new ArrayList<>();

  /** Whether it calls the function that loses a scan's output while the reducers run. */
  final boolean reruns;

  private final List<String> ownSettings = new ArrayList<>();
  private final Dice dice;
  private final String facts;
  private final String dimension;
  private final String key;
  private final String largest;

  /** Complex columns that the rows carry along, after a comma; mostly none. */
  private final String luggage;

  Step(long seed, World world, List<String> keyValues) {
    dice = new Dice(seed);
    kind = KINDS.get((int) (seed % KINDS.size()));
    remedy = SALTED.contains(kind) ? "salt" : kind;
    largest = world.database + ".t0";
    facts = world.database + ".facts";
    dimension = world.database + ".t" + dice.between(1, World.TABLES - 1);
    key = dice.pick("a", "a", "nullif(v, 0)", "nullif(v, 2), a");
    reruns = seed % 7 < 3;
    luggage = dice.pick("", "", "", ", tags", ", counts, place");
    if (remedy.matches("salt|bypass")) {
      ownSettings.add("unskew.remedy=" + remedy);
    }
    String hint =
        dice.chance(0.15)
            ? "/* SKEWJOIN(facts(a)(('%s'), (NULL))) */ ".formatted(dice.pick(keyValues))
            : "";
    sql =
        hint
            + switch (kind) {
              case "salt", "bypass" ->
                  maybeWritten(join("f.a", dice.pick("", "LEFT ", "LEFT SEMI ")));
              case "many-to-many" -> pairs();
              case "in the join's reducer" -> keyedTail();
              case "split" -> join("same(f.a)", dice.pick("", "", "LEFT ", "LEFT SEMI "));
              case "outer_salt" -> join("f.a", dice.pick("RIGHT ", "FULL "));
              case "limit" -> maybeWritten(firstRows());
              case "ranges" -> maybeWritten(window());
              case "stages" -> maybeWritten(groups());
              case "aggregation" -> maybeWritten(rareGroups());
              default -> write();
            };
    List<String> chosen = new ArrayList<>(List.of(Clicks.MANY_TASKS));
    chosen.addAll(
        List.of(
            "unskew.min.rows=1",
            "mapreduce.job.reduces=" + dice.between(5, 7),
            "hive.auto.convert.sortmerge.join=false",
            "hive.optimize.sort.dynamic.partition.threshold=1",
            "hive.optimize.sort.dynamic.partition=true",
            "tez.runtime.shuffle.fetch.failures.limit=1"));
    chosen.addAll(ownSettings);
    SWITCHES.stream().filter(each -> dice.chance(0.2)).forEach(chosen::add);
    settings = chosen.toArray(String[]::new);
  }

  /** The value, computed where the statement's last reducers run. */
  private String last(String value) {
    return reruns ? "sabotage(%s)".formatted(value) : value;
  }

  private String maybeWritten(String query) {
    if (dice.chance(0.75)) {
      return query;
    }
    setUp.add("DROP TABLE IF EXISTS drawn");
    // Or no remedy would cut so small a table into parts.
    ownSettings.add("hive.merge.smallfiles.avgsize=0");
    return "CREATE TABLE drawn STORED AS "
        + dice.pick("ORC", "PARQUET", "SEQUENCEFILE")
        + " AS "
        + query;
  }

  private String pairs() {
    return "SELECT f.v, %s, sum(f.id * 7L + coalesce(d.id, -1)) FROM (SELECT * FROM %s WHERE id %% 4 = 0) f %sJOIN %s d ON f.v = nullif(d.v, 1)%s GROUP BY f.v"
        .formatted(
            last("count(*)"),
            facts,
            dice.pick("", "LEFT "),
            largest,
            dice.pick("", " AND f.id < d.id * 2"));
  }

  private String keyedTail() {
    ownSettings.addAll(List.of(Clicks.MERGED_SHUFFLES));
    ownSettings.add("hive.cbo.enable=false");
    String from =
        " FROM (SELECT f.*, d.id other FROM %s f %sJOIN (SELECT * FROM %s WHERE id < 3) d ON f.v = d.v) j"
            .formatted(facts, dice.pick("", "LEFT "), dimension);
    return dice.chance(0.5)
        ? "SELECT v, " + last("count(*)") + ", sum(price), min(other)" + from + " GROUP BY v"
        : "SELECT id, other, "
            + last("count(sparse) OVER w")
            + ", sum(price) OVER w"
            + luggage
            + from
            + " WINDOW w AS (PARTITION BY v)";
  }

  private String join(String factKey, String type) {
    boolean onlyTested = type.contains("SEMI");
    return "SELECT %s n, f.a%s FROM %s f %sJOIN %s d ON %s %s d.a%s"
        .formatted(
            onlyTested ? "f.id" : last("coalesce(f.id, -d.id)"),
            luggage + (onlyTested ? "" : ", d.id, d.b"),
            facts,
            type,
            dimension,
            factKey,
            dice.chance(0.2) && !onlyTested ? "<=>" : "=",
            onlyTested
                ? ""
                : dice.pick("", "", " AND f.id < d.id * 9", " AND d.v > 0", " AND f.v > 0"));
  }

  private String order(boolean ties) {
    return dice.pick("b", "sparse", "price", "id DIV 40")
        + dice.pick("", " DESC")
        + dice.pick("", " NULLS FIRST", " NULLS LAST")
        + (ties ? "" : ", id" + dice.pick("", " DESC"));
  }

  private String firstRows() {
    String function = dice.pick("row_number", "rank", "dense_rank");
    return "SELECT id, %s FROM (SELECT *, %s() OVER (PARTITION BY %s ORDER BY %s) n FROM %s) t WHERE %s"
        .formatted(
            last("n") + " x" + luggage,
            function,
            // A task holds back only the rows of a partition that it has seen often.
            dice.chance(0.6) ? "nullif(v, 0)" : key,
            order(!function.equals("row_number") && dice.chance(0.7)),
            facts,
            dice.pick("n = 1", "n < 4", "n BETWEEN 2 AND 9"));
  }

  private String window() {
    boolean ties = dice.chance(0.3);
    String frame =
        ties
            ? ""
            : dice.pick(
                "",
                "ROWS UNBOUNDED PRECEDING",
                "ROWS 3 PRECEDING",
                "ROWS BETWEEN 2 PRECEDING AND 2 FOLLOWING",
                "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING");
    List<String> functions =
        new ArrayList<>(
            List.of(
                "sum(sparse)",
                "sum(price)",
                "count(sparse)",
                "count(*)",
                "min(price)",
                "max(sparse)"));
    if (frame.isEmpty()) {
      functions.addAll(
          ties
              ? List.of("rank()", "dense_rank()", "dense_rank()")
              : List.of("row_number()", "lag(b)", "lag(sparse, 3, -1)", "lead(price, 2)"));
    }
    return "SELECT id, %s x, %s OVER w y%s FROM %s WINDOW w AS (%s ORDER BY %s %s)"
        .formatted(
            last(dice.pick(functions) + " OVER w"),
            dice.pick(functions),
            luggage,
            facts,
            dice.chance(0.15) ? "" : "PARTITION BY " + key,
            order(ties),
            frame);
  }

  private String groups() {
    if (dice.chance(0.15)) {
      ownSettings.add("hive.map.aggr=false");
      return "SELECT %1$s, %2$s x, sum(price) y FROM %3$s GROUP BY %1$s"
          .formatted(key, last("count(sparse)"), facts);
    }
    boolean grouped = dice.chance(0.8);
    return "SELECT %s%s, %s, %s FROM %s%s"
        .formatted(
            grouped ? key + ", " : "",
            last("count(DISTINCT id)"),
            dice.pick(
                "count(DISTINCT b)",
                "count(DISTINCT IF(v = 1, sparse, NULL))",
                "sum(DISTINCT price)",
                "count(DISTINCT b, v)"),
            dice.pick("sum(price)", "avg(price)", "count(*)", "min(sparse)", "max(b)"),
            facts,
            grouped ? " GROUP BY " + key + dice.pick("", "", " WITH ROLLUP") : "");
  }

  /** Most rows are groups of their own, so Hive gives up aggregating before the shuffle. */
  private String rareGroups() {
    ownSettings.addAll(
        List.of(
            "hive.map.aggr.hash.min.reduction=0.3",
            "hive.map.aggr.hash.min.reduction.stats=false",
            "hive.groupby.mapaggr.checkinterval=20",
            "hive.vectorized.execution.enabled=false"));
    String group = "IF(id %% 10 < 4, %s, id)".formatted(dice.pick("-1", "NULL"));
    return "SELECT %1$s k, %2$s x, %3$s y FROM %4$s GROUP BY %1$s"
        .formatted(
            group,
            last("count(sparse)"),
            dice.pick("sum(price)", "avg(price)", "min(sparse)", "max(b)"),
            facts);
  }

  private String write() {
    setUp.add("DROP TABLE IF EXISTS drawn");
    setUp.add(
        "CREATE TABLE drawn (id INT, price DECIMAL(9,2)) PARTITIONED BY (p STRING) STORED AS "
            + dice.pick("ORC", "PARQUET", "TEXTFILE"));
    return "INSERT %s TABLE drawn PARTITION (p) SELECT id, price, IF(id %% 10 < 7, %s, IF(v = 0, %s, concat('p', id %% 4))) FROM %s"
        .formatted(
            dice.pick("INTO", "OVERWRITE"),
            dice.pick("'hot'", "NULL"),
            dice.pick("NULL", "'few'"),
            facts);
  }

  boolean carriesComplexColumns() {
    return !luggage.isEmpty() && sql.contains(luggage);
  }

  /** A script that reproduces it, after the world's statements. */
  String script() {
    return String.join(";\n", setUp)
        + ";\nSET "
        + String.join(";\nSET ", settings)
        + ";\n"
        + sql
        + ";\n";
  }
}
