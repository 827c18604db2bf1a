package io.unskew.it.differential;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A generated join tree over a {@link World}, with Hive settings and, often, false evidence. */
final class Trial {
  private static final List<String> SWITCHES =
      List.of(
          "hive.vectorized.execution.enabled=false",
          "hive.vectorized.execution.reducesink.new.enabled=false",
          "hive.cbo.enable=false",
          "hive.merge.nway.joins=true",
          "hive.optimize.shared.work=false",
          "hive.map.aggr=false",
          "hive.groupby.skewindata=true",
          "hive.default.nulls.last=false",
          "hive.auto.convert.anti.join=false",
          "hive.auto.convert.sortmerge.join=false",
          // In one JVM, ORC's split generation can see a task's runtime filter, and fails on it.
          "hive.tez.bigtable.minsize.semijoin.reduction=1 hive.tez.dynamic.semijoin.reduction.threshold=-1000 hive.exec.orc.split.strategy=BI",
          "hive.auto.convert.join=true hive.auto.convert.join.noconditionaltask.size=2500",
          "hive.auto.convert.join=true hive.optimize.dynamic.partition.hashjoin=true hive.auto.convert.join.hashtable.max.entries=1",
          "hive.auto.convert.join.noconditionaltask=false hive.convert.join.bucket.mapjoin.tez=false hive.optimize.reducededuplication.min.reducer=1",
          "mapreduce.job.reduces=-1 hive.exec.reducers.max=5",
          "mapreduce.job.reduces=-1 hive.exec.reducers.max=6 hive.tez.auto.reducer.parallelism=true hive.exec.reducers.bytes.per.reducer=4000");

  final String sql;
  final String[] settings;
  final boolean ordered;

  private final Dice dice;
  private final World world;

  /** Equal keys and a scanned big side: the joins that the bypass serves. */
  private final boolean simple;

  private final List<String> visible = new ArrayList<>();

  /** {@code values} holds, for each key column, the texts that a false hint may name. */
  Trial(long seed, World world, Map<String, List<String>> values) {
    this.dice = new Dice(seed);
    this.world = world;
    this.ordered = dice.chance(0.1);
    this.simple = dice.chance(0.45);
    String from = joinTree();
    this.sql = (dice.chance(0.85) ? falseHints(values) : "") + select(from);
    List<String> chosen = new ArrayList<>();
    chosen.add("unskew.min.rows=1");
    chosen.add("mapreduce.job.reduces=" + dice.between(5, 7));
    chosen.add("unskew.remedy=" + (simple ? "bypass" : dice.pick("salt", "salt", "bypass")));
    SWITCHES.stream()
        .filter(each -> dice.chance(0.13))
        .forEach(each -> chosen.addAll(List.of(each.split(" "))));
    this.settings = chosen.toArray(String[]::new);
  }

  /** Stock Hive in local mode can wait for ever on such a broadcast. */
  boolean mayBroadcastAUnion() {
    return sql.contains("UNION ALL SELECT *")
        && List.of(settings).contains("hive.auto.convert.join=true");
  }

  /** A script that reproduces this trial. */
  String script() {
    return Stream.of(
            world.statements().stream(),
            Arrays.stream(settings).map(s -> "SET " + s),
            Stream.of(sql))
        .flatMap(statements -> statements)
        .collect(joining(";\n", "", ";\n"));
  }

  private String joinTree() {
    int inputs = dice.pick(List.of(2, 2, 2, 3, 3, 4));
    int largest = dice.chance(0.85) ? 0 : dice.between(0, inputs - 1);
    StringBuilder from = new StringBuilder();
    for (int i = 0; i < inputs; i++) {
      String alias = "x" + i;
      String input = input(i == largest ? 0 : dice.between(1, World.TABLES - 1)) + " " + alias;
      String kind =
          simple
              ? dice.pick("", "", "LEFT ", "LEFT ", "LEFT SEMI ", "RIGHT ", "FULL ")
              : dice.pick("", "", "LEFT ", "LEFT ", "RIGHT ", "FULL ", "LEFT SEMI ");
      from.append(i == 0 ? input : " " + kind + "JOIN " + input + " ON " + condition(alias));
      if (i == 0 || !kind.contains("SEMI")) {
        visible.add(alias);
      }
    }
    return from.toString();
  }

  private String input(int table) {
    String name = world.database + ".t" + table;
    String other = world.database + ".t" + dice.between(1, World.TABLES - 1);
    return dice.chance(simple ? 0.85 : 0.65)
        ? name
        : dice.pick(
                "(SELECT * FROM %1$s WHERE v < 2)",
                "(SELECT * FROM %1$s s WHERE NOT EXISTS (SELECT 1 FROM %2$s e WHERE e.a = s.a AND e.v > 0))",
                "(SELECT * FROM %1$s s WHERE NOT EXISTS (SELECT 1 FROM %2$s e WHERE e.a = s.a AND e.v > s.v))",
                "(SELECT * FROM %1$s WHERE a IS NULL OR id %% 4 > 0)",
                "(SELECT * FROM %1$s UNION ALL SELECT * FROM %2$s)",
                "(SELECT min(id) id, a, b, max(v) v FROM %1$s GROUP BY a, b)",
                "(SELECT id, a, b, CAST(count(*) OVER (PARTITION BY id DIV 3) AS INT) v FROM %1$s)",
                "(SELECT id, a, b, e v FROM %1$s LATERAL VIEW explode(array(v, 1)) l AS e)")
            .formatted(name, other);
  }

  private String condition(String alias) {
    String left = dice.pick(visible);
    String key = dice.pick("a", "a", "a", "b");
    String condition = equality(left, alias, key);
    if (dice.chance(0.15)) {
      condition +=
          " AND "
              + equality(dice.pick(visible), alias, dice.pick("v", key.equals("a") ? "b" : "a"));
    }
    if (dice.chance(0.25)) {
      condition +=
          " AND "
              + dice.pick("%1$s.v <= %2$s.v", "%2$s.v > 0", "%1$s.v > 0").formatted(left, alias);
    }
    return condition;
  }

  private String equality(String left, String right, String column) {
    String operand = dice.chance(0.1) ? "CAST(%s.%s AS STRING)" : "%s.%s";
    return operand.formatted(left, column)
        + (dice.chance(0.12) ? " <=> " : " = ")
        + operand.formatted(right, column);
  }

  private String select(String from) {
    String ids = visible.stream().map(alias -> alias + ".id").collect(joining(", "));
    String all =
        visible.stream().map("%1$s.id, %1$s.a, %1$s.b, %1$s.v"::formatted).collect(joining(", "));
    if (ordered) {
      return "SELECT %1$s FROM %2$s ORDER BY %1$s".formatted(ids, from)
          + dice.pick("", " LIMIT 300");
    }
    return dice.pick(
            "SELECT %2$s FROM %3$s",
            "SELECT %2$s FROM %3$s",
            "SELECT %1$s FROM %3$s WHERE coalesce(%4$s.v, 1) > 0",
            "SELECT count(*) FROM %3$s",
            "SELECT %4$s.a, count(*), sum(x0.id), min(%4$s.v) FROM %3$s GROUP BY %4$s.a",
            "SELECT x0.v, count(DISTINCT %4$s.id), sum(x0.id * 2L + %4$s.v) FROM %3$s GROUP BY x0.v",
            "SELECT DISTINCT x0.a, %4$s.b FROM %3$s",
            "SELECT upper(string(%4$s.b)), sum(x0.id * 1.25 - %4$s.v * x0.v), max(IF(x0.v > 0, %4$s.id, -x0.id)) FROM %3$s GROUP BY upper(string(%4$s.b))",
            "SELECT x0.id, e, m FROM (SELECT x0.id, array(x0.v, %4$s.v) l, map(1, %4$s.id) m FROM %3$s) x0 LATERAL VIEW explode(l) t AS e",
            "SELECT %1$s, count(*) OVER (PARTITION BY x0.a) FROM %3$s",
            "SELECT x0.id, %4$s.a FROM %3$s UNION ALL SELECT id, a FROM " + world.database + ".t1")
        .formatted(ids, all, from, dice.pick(visible));
  }

  /** Any keys at all, on any table, as hot as can be. */
  private String falseHints(Map<String, List<String>> values) {
    StringJoiner hints = new StringJoiner(", ", "/* SKEWJOIN(", ") */ ");
    // The last two are on the largest table, so that most trials have a hint that fits a join.
    for (int hint = dice.between(2, 5); hint > 0; hint--) {
      String column = hint == 1 ? "a" : hint == 2 ? "b" : dice.pick("a", "b");
      String keys =
          IntStream.range(0, dice.between(1, hint <= 2 ? 2 : 6))
              .mapToObj(i -> dice.pick(values.get(column)))
              .map(text -> text.equals("NULL") ? "(NULL)" : "('" + text + "')")
              .collect(joining(", "));
      hints.add(
          "t%d(%s)(%s)".formatted(hint <= 2 ? 0 : dice.between(0, World.TABLES - 1), column, keys));
    }
    return hints.toString();
  }
}
