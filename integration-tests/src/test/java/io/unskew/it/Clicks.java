package io.unskew.it;

import io.unskew.it.faults.Same;

/** 40,000 clicks in 8 files, 70% of them by member 0, and 2,000 members with many columns. */
public final class Clicks {
  public static final String JOINED = " FROM clicks c JOIN members m ON c.member = m.member";

  /** One scan task for each file. */
  public static final String[] MANY_TASKS = {"tez.grouping.min-size=1", "tez.grouping.max-size=1"};

  /** Hive then runs a GROUP BY or a window on a join's key in the join's own reducer. */
  public static final String[] MERGED_SHUFFLES = {
    "hive.auto.convert.join.noconditionaltask=false",
    "hive.convert.join.bucket.mapjoin.tez=false",
    "hive.optimize.dynamic.partition.hashjoin=false",
    "hive.optimize.reducededuplication.min.reducer=1",
    "hive.default.nulls.last=false"
  };

  private Clicks() {}

  /** Four reducers, so that there are twice as many scan tasks. */
  public static final String[] ON_FOUR = TestHive.with(MANY_TASKS, "mapreduce.job.reduces=4");

  public static TestHive open() {
    return open(TestHive.get());
  }

  public static TestHive open(TestHive hive) {
    return Shop.open(hive)
        .once(
            "clicks",
            "CREATE TEMPORARY FUNCTION same AS '" + Same.class.getName() + "'",
            "CREATE TABLE clicks (id INT, member INT, second INT, channel STRING, paid DECIMAL(9,2)) CLUSTERED BY (id) INTO 8 BUCKETS STORED AS ORC",
            """
            INSERT INTO clicks
            SELECT i, IF(i % 10 < 7, 0, 1 + i * 7919 % 1999), IF(i % 10 < 7, i % 7, 7 + i * 7919 % 1993),
                   IF(i % 7 < 5, 'app', concat('c', i % 9)), i % 97 / 4
            FROM (SELECT n * 2 + half AS i FROM numbers LATERAL VIEW explode(array(0, 1)) t AS half) t""",
            """
            CREATE TABLE members STORED AS ORC AS
            SELECT n member, CAST(n AS STRING) code, md5(CAST(n AS STRING)) name, concat('city', n % 50) city,
                   hash(md5(CAST(n AS STRING))) score, date_add('2000-01-01', n * 37 % 9000) joined,
                   CAST(n * 7919 % 10007 / 8 AS DECIMAL(12,3)) credit
            FROM numbers WHERE n < 2000""");
  }
}
