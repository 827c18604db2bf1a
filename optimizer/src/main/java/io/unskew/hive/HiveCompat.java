package io.unskew.hive;

import static io.unskew.hive.ByName.call;
import static io.unskew.hive.ByName.has;
import static io.unskew.hive.ByName.hiveClass;
import static io.unskew.hive.ByName.run;
import static io.unskew.hive.ByName.setField;
import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.AggrStats;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsObj;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.CompilationOpContext;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.QueryPlan;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.ReduceSinkOperator;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.vector.reducesink.VectorReduceSinkUniformHashOperator;
import org.apache.hadoop.hive.ql.hooks.ReadEntity;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.metadata.VirtualColumn;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import org.apache.hadoop.hive.ql.plan.AggregationDesc;
import org.apache.hadoop.hive.ql.plan.ExplainWork;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.HiveOperation;
import org.apache.hadoop.hive.ql.plan.LateralViewJoinDesc;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.PartitionDesc;
import org.apache.hadoop.hive.ql.plan.PlanUtils;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.ql.plan.TezEdgeProperty;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hive.common.util.HiveVersionInfo;

/**
 * The one door to everything that differs between Hive 3.1 and 4.x.
 *
 * <p>Most differences are a return type, which the JVM treats as a different method, so these calls
 * go {@link ByName}.
 */
public final class HiveCompat {
  private HiveCompat() {}

  public static List<ExprNodeDesc> keyColumns(ReduceSinkDesc sink) {
    return call(sink, "getKeyCols");
  }

  public static List<ExprNodeDesc> valueColumns(ReduceSinkDesc sink) {
    return call(sink, "getValueCols");
  }

  public static List<ExprNodeDesc> partitionColumns(ReduceSinkDesc sink) {
    return call(sink, "getPartitionCols");
  }

  /** The names under which the next vertex sees the key columns. */
  public static List<String> keyNames(ReduceSinkDesc sink) {
    return prefixed("KEY.", call(sink, "getOutputKeyColumnNames"));
  }

  public static List<String> valueNames(ReduceSinkDesc sink) {
    return prefixed("VALUE.", call(sink, "getOutputValueColumnNames"));
  }

  /** A row-mode sink that serializes and hashes {@code keys} as {@code original} does its own. */
  public static ReduceSinkOperator keyOnlySink(
      Operator<?> original, List<ExprNodeDesc> keys, List<ExprNodeDesc> partitionColumns) {
    ReduceSinkDesc desc = (ReduceSinkDesc) ((ReduceSinkDesc) original.getConf()).clone();
    if (keys.size() != keyColumns(desc).size()) {
      describeKey(desc, keys);
    }
    desc.setTopN(-1);
    desc.setBucketCols(null);
    run(desc, "setKeyCols", new ArrayList<>(keys));
    run(desc, "setPartitionCols", new ArrayList<>(partitionColumns));
    run(desc, "setValueCols", new ArrayList<>());
    run(desc, "setOutputValueColumnNames", new ArrayList<>());
    desc.setValueSerializeInfo(PlanUtils.getReduceValueTableDesc(new ArrayList<>()));
    ReduceSinkOperator sink = new ReduceSinkOperator(new CompilationOpContext());
    sink.setConf(desc);
    hashLike(original, sink);
    return sink;
  }

  /** For a part of a sink's key. Such a sink hashes values and not bytes, so any order will do. */
  private static void describeKey(ReduceSinkDesc sink, List<ExprNodeDesc> keys) {
    List<FieldSchema> fields = PlanUtils.getFieldSchemasFromColumnList(keys, "reducesinkkey");
    sink.setKeySerializeInfo(keyTable(fields));
    sink.setNumDistributionKeys(keys.size());
    sink.setDistinctColumnIndices(new ArrayList<>());
    run(
        sink,
        "setOutputKeyColumnNames",
        fields.stream().map(FieldSchema::getName).collect(Collectors.toCollection(ArrayList::new)));
  }

  /** Describes a serialized key that is in ascending order, with NULLs first. */
  public static TableDesc keyTable(List<FieldSchema> fields) {
    return PlanUtils.getReduceKeyTableDesc(
        fields,
        String.join("", Collections.nCopies(fields.size(), "+")),
        String.join("", Collections.nCopies(fields.size(), "a")));
  }

  /** Hive 3 keeps the choice of the hash function in the operator, and its vectorizer drops it. */
  public static void hashLike(Operator<?> original, Operator<?> sink) {
    run(bucketingHolder(sink), "setBucketingVersion", bucketingVersion(original));
  }

  /** Describes all that decides which bytes and hash a sink gives a key. */
  public static String hashingOf(Operator<?> sink) {
    ReduceSinkDesc desc = (ReduceSinkDesc) sink.getConf();
    return Arrays.asList(
            desc.getReducerTraits(),
            bucketingVersion(sink),
            hashesNullsApart(sink),
            partitionColumns(desc),
            new TreeMap<>(desc.getKeySerializeInfo().getProperties()))
        .toString();
  }

  /** In Hive 3 these sinks hash an all-NULL key with an older function than any other key. */
  public static boolean hashesNullsApart(Operator<?> sink) {
    return sink instanceof VectorReduceSinkUniformHashOperator && !nativeSinksHashAlike(sink);
  }

  /** Whether this Hive's native vectorized sinks give every key the hash of a row-mode one. */
  public static boolean nativeSinksHashAlike(Operator<?> anySink) {
    return !has(anySink, "getBucketingVersion");
  }

  public static boolean hasTheNewerHash(Operator<?> sink) {
    return bucketingVersion(sink) == 2;
  }

  private static Integer bucketingVersion(Operator<?> sink) {
    return call(bucketingHolder(sink), "getBucketingVersion");
  }

  private static Object bucketingHolder(Operator<?> sink) {
    return has(sink, "getBucketingVersion") ? sink : sink.getConf();
  }

  public static List<ExprNodeDesc> keys(GroupByDesc groupBy) {
    return call(groupBy, "getKeys");
  }

  public static List<String> outputNames(GroupByDesc groupBy) {
    return call(groupBy, "getOutputColumnNames");
  }

  public static List<String> outputNames(LateralViewJoinDesc view) {
    return call(view, "getOutputInternalColNames");
  }

  public static List<AggregationDesc> aggregations(GroupByDesc groupBy) {
    return call(groupBy, "getAggregators");
  }

  /** Hive 3 has only the setting {@code hive.map.aggr.hash.min.reduction}. */
  public static void setLeastReduction(GroupByDesc groupBy, float groupsPerRow) {
    if (has(groupBy, "setMinReductionHashAggr", groupsPerRow)) {
      run(groupBy, "setMinReductionHashAggr", groupsPerRow);
    }
  }

  /** The groups for each row above which a partial aggregation gives up. */
  public static float leastReduction(GroupByDesc groupBy, HiveConf conf) {
    return has(groupBy, "getMinReductionHashAggr")
        ? ByName.<Float>call(groupBy, "getMinReductionHashAggr")
        : HiveSettings.leastReduction(conf);
  }

  /** The statement's own scratch folder, which Hive removes when the statement ends. */
  public static Path scratchFolder(Task<?> running) {
    return contextOf(running).getMRScratchDir();
  }

  static Context contextOf(Task<?> running) {
    return has(running, "getDriverContext")
        ? call(call(running, "getDriverContext"), "getCtx")
        : call(running, "getContext");
  }

  public static List<ExprNodeDesc> parameters(AggregationDesc aggregation) {
    return call(aggregation, "getParameters");
  }

  public static List<TypeInfo> fieldTypes(StructTypeInfo struct) {
    return call(struct, "getAllStructFieldTypeInfos");
  }

  public static List<ColumnInfo> columns(Operator<?> operator) {
    return call(operator.getSchema(), "getSignature");
  }

  /** Hive 4 lets a container's map joins with the same key share one hash table. */
  public static void shareNoHashTable(OperatorDesc mapJoin) {
    if (has(mapJoin, "getCacheKey")) {
      setField(mapJoin, "cacheKey", null);
    }
  }

  /** Hive 3 has no such operator. */
  public static boolean isTopNKey(OperatorDesc desc) {
    return desc.getClass().getSimpleName().equals("TopNKeyDesc");
  }

  /** What a top-n filter sorts and partitions by. */
  public static List<ExprNodeDesc> topNKeys(OperatorDesc topNKey) {
    List<ExprNodeDesc> keys =
        new ArrayList<>(ByName.<List<ExprNodeDesc>>call(topNKey, "getKeyColumns"));
    keys.addAll(ByName.<List<ExprNodeDesc>>call(topNKey, "getPartitionKeyColumns"));
    return keys;
  }

  public static Map<String, Operator<?>> scansByAlias(MapWork work) {
    return call(work, "getAliasToWork");
  }

  public static Map<Path, List<String>> aliasesByPath(MapWork work) {
    return call(work, "getPathToAliases");
  }

  public static Map<Path, PartitionDesc> partitionsByPath(MapWork work) {
    return call(work, "getPathToPartitionInfo");
  }

  public static List<Task<?>> rootTasks(ExplainWork work) {
    return call(work, "getRootTasks");
  }

  public static Set<ReadEntity> inputs(QueryPlan statement) {
    return call(statement, "getInputs");
  }

  public static Set<ReadEntity> inputs(BaseSemanticAnalyzer statement) {
    return call(statement, "getInputs");
  }

  /** Hive's own set of these names has a Guava type, which only Hive 4 relocates. */
  public static boolean isVirtualColumn(String name) {
    return Arrays.stream(VirtualColumn.values()).anyMatch(column -> column.getName().equals(name));
  }

  /** False for the forms of EXPLAIN that print something else, and for which nothing is read. */
  public static boolean showsOperators(ExplainWork explain) {
    return Stream.of(
            "isAuthorize", "getDependency", "isLogical", "isLocks", "isCbo", "isAst", "isDDL")
        .noneMatch(form -> has(explain, form) && ByName.<Boolean>call(explain, form));
  }

  /** Gives an edge a vertex manager that may merge partitions, but not to fewer than it has. */
  public static void forbidMerging(TezEdgeProperty edge, int reducers, HiveConf conf) {
    if (has(edge, "setAutoReduce", conf, true, reducers, reducers, 1L)) {
      run(edge, "setAutoReduce", conf, true, reducers, reducers, 1L);
    } else {
      float slowStartFrom = conf.getFloat("tez.shuffle-vertex-manager.min-src-fraction", 0.25f);
      float slowStartTo = conf.getFloat("tez.shuffle-vertex-manager.max-src-fraction", 0.75f);
      run(edge, "setAutoReduce", conf, true, reducers, reducers, 1L, slowStartFrom, slowStartTo);
    }
  }

  /** Column statistics of a table, or of some of its partitions, in one metastore call. */
  public static List<ColumnStatisticsObj> columnStatistics(
      Hive hive, Table table, List<String> partitionNames, List<String> columns) {
    List<Object> arguments =
        new ArrayList<>(Arrays.asList(table.getDbName(), table.getTableName()));
    arguments.add(columns);
    if (table.isPartitioned()) {
      arguments.add(partitionNames);
    }
    String method = table.isPartitioned() ? "getAggrColStatsFor" : "getTableColumnStatistics";
    if (!has(hive, method, arguments.toArray())) {
      arguments.add(false); // Hive 4 also asks whether to check them against the snapshot.
    }
    if (!table.isPartitioned()) {
      return call(hive, method, arguments.toArray());
    }
    AggrStats merged = call(hive, method, arguments.toArray());
    return merged.getColStats() == null ? emptyList() : merged.getColStats();
  }

  /** Evenly spaced quantiles from a column's KLL histogram; none where Hive has no histogram. */
  public static float[] quantiles(Object columnStatistics, int count) {
    if (!has(columnStatistics, "getHistogram")
        || !ByName.<Boolean>call(columnStatistics, "isSetHistogram")) {
      return new float[0];
    }
    byte[] bytes = call(columnStatistics, "getHistogram");
    if (bytes.length == 0) {
      return new float[0];
    }
    Object sketch =
        call(hiveClass("common.histogram.kll.KllUtils"), "deserializeKll", bytes, 0, bytes.length);
    float[] quantiles = new float[count];
    for (int i = 0; i < count; i++) {
      quantiles[i] = ByName.<Float>call(sketch, "getQuantile", (i + 0.5) / count);
    }
    return quantiles;
  }

  /** Authorizes a statement as Hive would before running it, and throws if it is denied. */
  public static void authorize(BaseSemanticAnalyzer statement, String sql) {
    Class<?> driver = hiveClass("ql.Driver");
    Class<?> authorizer =
        has(driver, "doAuthorization", HiveOperation.QUERY, statement, sql)
            ? driver
            : hiveClass("ql.security.authorization.command.CommandAuthorizer");
    run(authorizer, "doAuthorization", HiveOperation.QUERY, statement, sql);
  }

  /** An ORC reader holds a file open only in Hive 4. */
  public static void close(Object orcReader) throws IOException {
    if (orcReader instanceof Closeable) {
      ((Closeable) orcReader).close();
    }
  }

  /** Hive commits a file sink's folder once per operator; a second writer to it must not. */
  public static void leaveCommitToTheOriginal(Operator<?> copiedFileSink) {
    setField(copiedFileSink, "jobCloseDone", true);
  }

  public static void setOperatorId(Operator<?> operator, String id) {
    setField(operator, "operatorId", id);
  }

  private static List<String> prefixed(String prefix, List<String> names) {
    return names.stream().map(name -> prefix + name).collect(toList());
  }

  public static boolean isHive3() {
    return HiveVersionInfo.getVersion().startsWith("3.");
  }
}
