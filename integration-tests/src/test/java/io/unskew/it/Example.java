package io.unskew.it;

import io.unskew.verdict.Rewrite;

/** For each remedy and pass, a statement on {@link Clicks} that gets it. */
record Example(String sql, String... settings) {
  private static final String JOIN = "SELECT c.id, m.name" + Clicks.JOINED;

  static Example of(Rewrite rewrite) {
    return switch (rewrite) {
      case SALT, HASH_JOIN -> new Example(JOIN, "unskew.remedy=salt");
      case BYPASS -> new Example(JOIN, "unskew.remedy=bypass");
      case OUTER_SALT ->
          new Example(
              "SELECT m.name, c.id FROM members m LEFT JOIN clicks c ON m.member = c.member AND c.id < m.member * 3");
      case SPLIT ->
          new Example(
              "SELECT c.id, m.name FROM clicks c JOIN members m ON same(string(c.member)) = m.code");
      case LIMIT ->
          new Example(
              "SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY member ORDER BY id) n FROM clicks) t WHERE n = 1");
      case RANGES, BLOCK_SORT ->
          new Example("SELECT id, sum(paid) OVER (PARTITION BY member ORDER BY id) FROM clicks");
      case STAGES ->
          new Example("SELECT channel, count(DISTINCT id), sum(paid) FROM clicks GROUP BY channel");
      case AGGREGATION ->
          new Example(
              "SELECT IF(id % 10 < 3, -1, id), sum(paid) FROM clicks GROUP BY IF(id % 10 < 3, -1, id)",
              "hive.map.aggr.hash.min.reduction=0.5");
      case PARTS, STITCH ->
          new Example("SELECT id, channel FROM clicks ORDER BY id", "hive.exec.reducers.max=8");
      case REGROUP ->
          new Example(
              "SELECT c.member, count(*)" + Clicks.JOINED + " GROUP BY c.member",
              TestHive.with(Clicks.MERGED_SHUFFLES, "hive.cbo.enable=false", "unskew.remedy=salt"));
    };
  }

  /** What an EXPLAIN of it decides. */
  String changes(String... more) {
    return Clicks.open()
        .run("EXPLAIN " + sql, TestHive.with(settings, more))
        .decisions()
        .toString();
  }
}
