package io.unskew.verdict;

import java.util.EnumSet;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Why something was not done: a shuffle changed, a remedy chosen or a sample taken. The same value
 * feeds EXPLAIN, the logs and the metrics.
 */
public enum Refusal {
  // The shuffle needs no remedy.
  SMALL(
      "its fullest reducer is expected to get fewer rows than unskew.min.rows",
      "lower unskew.min.rows"),
  EVEN("its reducers are evenly loaded"),
  AGGREGATED_FIRST("each task aggregates its rows before the shuffle, so a frequent key sends few"),
  BUCKET_JOIN(
      "it merges the buckets of its tables, and has no shuffle to even out",
      "its tasks are as even as the buckets: see unskew doctor"),

  // The evidence does not tell.
  THIN_SAMPLE("its sample is too small to tell", "name the hot keys in a SKEWJOIN comment"),
  PRUNED_LATER("its sample includes partitions that Tez may skip as the job runs"),
  DECIDED_LATER("what can be split shows only while the job runs"),
  PART_OF_THE_QUERY(
      "its sample had to leave out a filter, a join or a lateral view of the query",
      "name the hot keys in a SKEWJOIN comment"),
  KEY_FROM_USERS_FUNCTION(
      "its key comes from a user's function", "name the hot keys in a SKEWJOIN comment"),
  KEY_NOT_DETERMINISTIC(
      "its key comes from a non-deterministic function", "write its rows to a table first"),
  KEY_FROM_OUTSIDE(
      "its key comes from a function that runs a method or reads a file that the query names",
      "name the hot keys in a SKEWJOIN comment"),
  KEY_FROM_AGGREGATE("its key comes from an aggregate", "name the hot keys in a SKEWJOIN comment"),
  KEY_FROM_WINDOW("its key comes from a window", "name the hot keys in a SKEWJOIN comment"),
  KEY_FROM_LATERAL_VIEW(
      "its key comes from a lateral view", "name the hot keys in a SKEWJOIN comment"),
  KEY_FROM_TABLE_FUNCTION(
      "its key comes from a table function", "name the hot keys in a SKEWJOIN comment"),
  KEY_FROM_SCRIPT("its key comes from a script", "name the hot keys in a SKEWJOIN comment"),
  KEY_FROM_VIRTUAL_COLUMN(
      "its key comes from a virtual column", "name the hot keys in a SKEWJOIN comment"),
  KEY_UNTRACED(
      "its key comes from a part of the plan that Unskew cannot follow",
      "name the hot keys in a SKEWJOIN comment"),
  TOO_LARGE_TO_LOAD(
      "the table is too large to be loaded whole", "name the hot keys in a SKEWJOIN comment"),
  UNKNOWN_FORMAT(
      "the table's format is not one that Unskew reads", "name the hot keys in a SKEWJOIN comment"),
  NO_FILES("the table has no files yet"),
  TOO_WIDE(
      "reading its key would take too much of the server's heap",
      "name the hot keys in a SKEWJOIN comment"),
  NOT_AUTHORIZED("this user may not run the query"),
  HIDDEN_ROWS(
      "a filter that may hide rows from this user cannot be evaluated",
      "name the hot keys in a SKEWJOIN comment"),
  DEADLINE("the deadline passed", "raise unskew.probe.timeout.ms"),
  SERVER_OUT_OF_THREADS("other samples held all the threads that Unskew may use in the server"),
  SERVER_OUT_OF_HEAP(
      "other samples held the heap that Unskew may use in the server until the deadline",
      "raise unskew.probe.timeout.ms"),

  // Its rows may not be sent to other reducers.
  NO_KEYS(
      "it has no key, so one reducer gets all its rows",
      "give the join an equality in ON, or leave out the LIMIT"),
  TOTAL_ORDER(
      "it is an ORDER BY, so one reducer sorts all its rows",
      "use SORT BY, if an order within each file is enough"),
  SHARED_SHUFFLE("several steps share its shuffle", "set hive.optimize.correlation=false"),
  MERGED_SHUFFLE(
      "Hive has merged its shuffle with that of another step",
      "set hive.optimize.reducededuplication=false"),

  SORTED_DISTINCT(
      "the scans of a sorted table finish its DISTINCT", "set hive.map.groupby.sorted=false"),
  USERS_ORDER(
      "the statement orders or distributes rows itself, and may rely on this step's reducers for that",
      "move the ORDER BY, SORT BY, CLUSTER BY or DISTRIBUTE BY to a second statement"),
  UNIQUE_JOIN("it is a UNIQUEJOIN", "write it as an ordinary join"),
  SORT_MERGE(
      "it merges inputs that Hive has already partitioned and sorted",
      "set hive.auto.convert.sortmerge.join=false"),
  GROUPING_FOLLOWS(
      "the GROUP BY, window or script that follows relies on its partitioning",
      "set hive.optimize.reducededuplication=false"),
  ORDERING_FOLLOWS(
      "an ORDER BY, SORT BY, CLUSTER BY or DISTRIBUTE BY may rely on its partitioning",
      "set hive.optimize.reducededuplication=false"),
  LAYOUT_FOLLOWS(
      "the buckets or sorted files that it writes rely on its partitioning",
      "set hive.optimize.reducededuplication=false"),
  BUCKET_JOIN_FOLLOWS(
      "the bucket map join that follows relies on its partitioning",
      "set hive.convert.join.bucket.mapjoin.tez=false"),
  FORWARDED(
      "the next vertex takes over its partitioning",
      "set hive.optimize.joinreducededuplication=false"),
  BUCKETS_INFERRED(
      "Hive records its partitioning as the buckets of its output",
      "set hive.exec.infer.bucket.sort=false"),
  HIVE_SKEW_JOIN("Hive's own skew join handles it", "set hive.optimize.skewjoin=false"),
  CUSTOM_PARTITIONER("a custom partitioner chooses its reducers", "unset hive.mapred.partitioner"),
  UNSTABLE_HASH(
      "with a fixed reducer count Hive gives equal BINARY keys different hashes",
      "let Hive choose the reducer count, or join on hex(key)"),
  HASHED_APART(
      "Hive hashes its inputs with different functions, since their bucketing_version differs",
      "let Hive choose the reducer count"),
  HIVE_LOSES_ROWS(
      "Hive 3 itself loses rows of such an outer join, which has a condition on one side alone, and another routing would lose others",
      "put that condition into the key, with a CASE"),
  NULLS_HASHED_APART(
      "it matches NULL keys, which this Hive hashes differently on its two sides",
      "set hive.vectorized.execution.reducesink.new.enabled=false"),
  UNKNOWN_SHAPE(
      "its plan has a part that is not known to be safe",
      "write the rows that go into that part to a table first"),
  LLAP(
      "it runs on LLAP, and the daemons are not known to have the Unskew jar",
      "an admin installs the jar there and sets unskew.admin.llap.installed=true"),
  TABLE_OPTED_OUT("one of its tables has unskew.mode=off", "remove the table property"),
  STOPPED("an admin has stopped Unskew", "an admin sets unskew.admin.enabled=true"),
  SWITCHED_OFF("a setting keeps a remedy from being tried", "change that setting"),
  FAULT("Unskew met a fault", "see the server's log"),
  NO_REMEDY(
      "Unskew has no remedy for this kind of step",
      "distribute its rows by a key with more even values"),

  // Its hot keys cannot be spread.
  HOT_SIDE_STAYS_TOGETHER(
      "its hot key is on a side whose rows this kind of join must keep together",
      "filter or aggregate the hot key's rows before the join"),
  TOO_MANY_COPIES(
      "spreading its hot key would take too many copies of the other side's rows",
      "filter or aggregate the hot key's rows before the join"),
  COPIES_MAY_DIFFER(
      "its other side may differ when a task reruns, and keeping one version of it takes Tez and a scratch folder on HDFS",
      "run it on Tez, with hive.exec.scratchdir on HDFS"),
  TOO_MUCH_TO_SAVE(
      "the rows that its tasks would have to save for each other may pass unskew.admin.max.saved.bytes",
      "write its smaller side to a table first"),
  ENCRYPTED(
      "it may read or write an encryption zone, and the remedy would save values of its rows outside",
      "filter or aggregate the hot key's rows first"),
  SMALL_FILES(
      "it would add files below hive.merge.smallfiles.avgsize",
      "lower hive.merge.smallfiles.avgsize"),
  LARGER_TABLE(
      "parts of its hot key would compress much worse than the whole, and make the written table larger",
      "write the hot key's rows in a statement of their own"),
  KEY_MUST_STAY(
      "its hot key holds a NaN or a negative zero, whose equals Hive hashes apart",
      "filter or aggregate the hot key's rows before the join"),
  NO_GAIN(
      "it would not relieve the fullest reducer", "filter or aggregate the hot key's rows first"),

  // Unskew's own joins do not suit it.
  NOT_ON_TEZ("it does not run on Tez", "set hive.execution.engine=tez"),
  MANY_INPUTS("it joins more than two inputs"),
  ALREADY_HASH_JOIN("it is a hash join already"),
  FURTHER_CONDITIONS("its ON clause has a further condition that only Hive's join handles"),
  KEYS_EQUAL_BY_VALUE(
      "its keys can be equal without having the same bytes",
      "cast the key to a STRING, a whole number or a DECIMAL"),
  COMPLEX_KEY("its key is BINARY or complex", "use the fields of the key, or hex() of a BINARY"),
  DIMENSION_IS_UNION("its dimension is a UNION ALL"),

  // The bypass does not suit it.
  PART_OF_UNION("it is part of a UNION ALL"),
  TRANSACTIONAL_WRITE("it writes a transactional table"),
  HANDLER_WRITE("it writes through a storage handler", "write to a plain table first"),
  DYNAMIC_PARTITIONS("it writes dynamic partitions"),
  MAP_JOIN_FOLLOWS("a map join follows it whose small side the scan tasks cannot hold too"),
  LIMIT_FOLLOWS("a LIMIT follows it", "apply the LIMIT in a second statement"),
  RUNTIME_FILTER_FOLLOWS(
      "a runtime filter follows it", "set hive.tez.dynamic.partition.pruning=false"),
  TOO_MANY_MATCHES("no hot key has few enough matches"),
  BROADCAST_TOO_LARGE("the hot keys' dimension rows may not fit in a task's memory"),
  COUNTER_LIMIT(
      "its edges could pass Tez's limit on counters",
      "set tez.task.generate.counters.per.io=false"),
  BIG_SIDE_IS_UNION("its big side is a UNION ALL"),
  BIG_SIDE_IS_SHUFFLED("its big side comes from another shuffle"),
  TASK_DEPENDENT_FUNCTION("a function that follows it may depend on the task in which it runs"),
  DIMENSION_MAY_DIFFER("its dimension may differ when a task reruns"),
  SIDES_DEPEND("its two sides already depend on each other"),
  FEEDS_HASH_JOIN("its rows go on to a hash join"),
  SCAN_FEEDS_NEXT_JOIN("its big side's scan already feeds the next join"),

  // The hash join does not suit it.

  SMALL_SIDE_KEPT("it keeps or tests the rows of its smaller side"),
  MULTIPLIES("its hot keys have many rows on both sides, and Hive's join tests the pairs faster"),
  ORDER_MATTERS(
      "what follows it may depend on the order of its rows", "compute that in a second statement"),

  // It cannot be split while the job runs.

  NO_JAR_IN_THE_MASTER(
      "this Tez session cannot load the Unskew jar", "an admin installs the jar in auxlib"),
  NEXT_VERTEX_CANNOT_WAIT(
      "it feeds a bucket join, a cross product or a vertex that takes over its partitioning, which must know its reducer count from the start",
      "write the rows of this step to a table first"),
  ONE_REDUCER("it has one reducer, and may not get more", "let Hive choose the reducer count"),
  BUCKETED_WRITE(
      "it writes buckets that must each come from one task",
      "use an ORC, Parquet or text table that is not full ACID, with a reducer for each bucket; unskew doctor finds a more even column"),
  STATISTICS_FOLLOW(
      "its reducers also finish column statistics, which cannot be given a vertex of their own here",
      "set hive.stats.column.autogather=false"),

  DELETE_EVENTS(
      "it writes the rows that are deleted, which must stay sorted and together",
      "change fewer rows of one bucket in each statement; for a table without buckets, run ALTER TABLE ... COMPACT 'REBALANCE'"),
  USERS_DISTRIBUTION(
      "the query distributes or orders its rows itself",
      "set unskew.split.distribute.by=true, if one value may have several files"),
  ONE_SOURCE_TASK(
      "its heavy partition comes from a single task, whose output cannot be cut",
      "lower tez.grouping.max-size"),
  LOOKED_EVEN(
      "it looked even when most of its source tasks had ended, so its reducers were started",
      "raise tez.shuffle-vertex-manager.max-src-fraction"),

  // Its window or its aggregation cannot be divided.

  LOOKS_AT_LATER_ROWS(
      "one of its functions looks at rows that the filter drops",
      "compute that function in a query of its own"),
  ARGUMENT_READS_OTHER_ROWS(
      "the argument of a window function may depend on more than its own row",
      "write the argument to a table first"),
  NEEDS_WHOLE_PARTITION(
      "one of its functions cannot be put together from the parts of a partition",
      "compute that function in a query of its own, or partition by more columns"),
  FRAME_TOO_WIDE(
      "one of its frames reaches too far into the other ranges of a partition",
      "use a frame that begins at UNBOUNDED PRECEDING, or a ROWS frame of at most 1000 rows each way"),
  INEXACT_IN_PARTS(
      "one of its totals could round or overflow otherwise if it were added up in parts",
      "cast the argument to a DECIMAL of at most 28 digits"),
  TOO_MANY_RANKS(
      "its dense_rank has so many distinct values that each range would need most of the earlier rows",
      "use rank or row_number"),
  TOO_MANY_NEIGHBOURS(
      "each source task would copy so many rows to each range that no reducer gets clearly fewer",
      "raise tez.grouping.min-size, for fewer source tasks"),
  TIES_WOULD_BE_MIXED(
      "many rows tie in its ORDER BY, and sorting them alike in every range would make the written table larger",
      "add a column to its ORDER BY that tells the rows apart"),
  HIVE_MISPLACES_FRAMES(
      "Hive's vectorized window itself gets this frame wrong under this ORDER BY, and ranges would get it wrong elsewhere",
      "set hive.vectorized.execution.ptf.enabled=false"),
  ORDER_UNKNOWN(
      "no sample shows how its hot rows are ordered",
      "write the columns that order them to a table first"),
  ROWS_MAY_DIFFER("its rows may differ when a task reruns", "write them to a table first"),
  AGGREGATE_CANNOT_MERGE(
      "one of its aggregates cannot be put together from the parts of a group",
      "compute that aggregate in a query of its own"),

  // Another remedy was better.
  NOT_NEEDED("a simpler remedy does the same"),
  NOT_ASKED_FOR("unskew.remedy asks for another"),
  COSTS_MORE("it would cost more"),
  LESS_EVEN("it would leave the reducers less even");

  private final String reason;
  private final String advice;

  Refusal(String reason) {
    this(reason, "");
  }

  Refusal(String reason, String advice) {
    this.reason = reason;
    this.advice = advice;
  }

  /** A clause that a Hive user understands. */
  public String reason() {
    return reason;
  }

  /** What would change the verdict. */
  public Optional<String> advice() {
    return Optional.of(advice).filter(text -> !text.isEmpty());
  }

  public boolean leavesTheLoadUnknown() {
    return EnumSet.range(THIN_SAMPLE, SERVER_OUT_OF_HEAP).contains(this);
  }

  /** Throws this refusal unless {@code allowed}. */
  public void unless(boolean allowed) throws Refused {
    if (!allowed) {
      throw new Refused(this);
    }
  }

  public void unless(boolean allowed, String culprit) throws Refused {
    if (!allowed) {
      throw new Refused(this, culprit);
    }
  }

  /** Throws this refusal, which blames the first of {@code culprits}, unless there are none. */
  public void ifAny(Stream<String> culprits) throws Refused {
    Optional<String> first = culprits.findFirst();
    if (first.isPresent()) {
      throw new Refused(this, first.get());
    }
  }
}
