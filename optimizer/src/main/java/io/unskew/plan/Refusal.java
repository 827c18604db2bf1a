package io.unskew.plan;

/** Why a join keeps Hive's plan. The same value feeds EXPLAIN, the logs and the metrics. */
public enum Refusal {
  SMALL(
      "its fullest reducer is expected to get fewer rows than unskew.min.rows",
      "lower unskew.min.rows"),
  EVEN("its reducers are evenly loaded", "nothing needs to change"),
  NO_EVIDENCE(
      "its keys could not be sampled, and nothing else points to a hot key",
      "name the hot keys in a SKEWJOIN comment, or analyze the key's column"),
  NO_GAIN(
      "its hot keys cannot be spread: the join's type keeps their rows together, the copies would cost more than they save, or the parts would be small files",
      "filter or aggregate the hot key's rows before the join"),
  NO_KEYS("it is a cross product, which has no key to spread", "add an equality to the join"),
  UNIQUE_JOIN("it is a UNIQUEJOIN", "write it as an ordinary join"),
  SORT_MERGE(
      "it merges inputs that Hive has already partitioned and sorted",
      "set hive.auto.convert.sortmerge.join=false"),
  GROUPING_FOLLOWS(
      "the GROUP BY, window or script that follows relies on this join's partitioning",
      "set hive.optimize.reducededuplication=false"),
  ORDERING_FOLLOWS(
      "an ORDER BY, SORT BY, CLUSTER BY or DISTRIBUTE BY may rely on this join's partitioning",
      "set hive.optimize.reducededuplication=false"),
  LAYOUT_FOLLOWS(
      "the buckets or sorted files that it writes rely on this join's partitioning",
      "set hive.optimize.reducededuplication=false"),
  BUCKET_JOIN_FOLLOWS(
      "the bucket map join that follows relies on this join's partitioning",
      "set hive.convert.join.bucket.mapjoin.tez=false"),
  FORWARDED(
      "the next vertex takes over this join's partitioning",
      "set hive.optimize.joinreducededuplication=false"),
  BUCKETS_INFERRED(
      "Hive records this join's partitioning as the buckets of its output",
      "set hive.exec.infer.bucket.sort=false"),
  HIVE_SKEW_JOIN("Hive's own skew join handles it", "set hive.optimize.skewjoin=false"),
  CUSTOM_PARTITIONER("a custom partitioner chooses its reducers", "unset hive.mapred.partitioner"),
  UNSTABLE_HASH(
      "with a fixed reducer count Hive gives equal BINARY keys different hashes",
      "let Hive choose the reducer count, or join on hex(key)"),
  NULLS_HASHED_APART(
      "it matches NULL keys, which this Hive hashes differently on its two sides",
      "set hive.vectorized.execution.reducesink.new.enabled=false"),
  UNKNOWN_SHAPE("its plan has a shape that is not known to be safe", "nothing known"),
  LLAP(
      "it runs on LLAP, and the daemons are not known to have the Unskew jar",
      "an admin installs the jar there and sets unskew.admin.llap.installed=true"),
  TABLE_OPTED_OUT("one of its tables has unskew.mode=off", "remove the table property"),
  STOPPED("an admin has stopped Unskew", "an admin sets unskew.admin.enabled=true"),
  FAULT("Unskew met a fault", "see the server's log");

  private final String reason;
  private final String advice;

  Refusal(String reason, String advice) {
    this.reason = reason;
    this.advice = advice;
  }

  public String reason() {
    return reason;
  }

  /** What would change the verdict. */
  public String advice() {
    return advice;
  }
}
