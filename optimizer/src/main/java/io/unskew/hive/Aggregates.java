package io.unskew.hive;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.AggregationDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.PlanUtils;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/**
 * Makes and changes the descriptors of aggregations, whose constructors and setters differ between
 * Hive's versions.
 */
public final class Aggregates {
  private Aggregates() {}

  public static GenericUDAFEvaluator evaluator(String name, List<ExprNodeDesc> arguments) {
    return ByName.call(
        FunctionRegistry.class,
        "getGenericUDAFEvaluator",
        name,
        new ArrayList<>(Arrays.asList(inspectorsOf(arguments))),
        false,
        arguments.isEmpty());
  }

  public static TypeInfo resultType(
      GenericUDAFEvaluator evaluator, GenericUDAFEvaluator.Mode mode, List<ExprNodeDesc> arguments)
      throws HiveException {
    return TypeInfoUtils.getTypeInfoFromObjectInspector(
        evaluator.init(mode, inspectorsOf(arguments)));
  }

  private static ObjectInspector[] inspectorsOf(List<ExprNodeDesc> arguments) {
    return arguments.stream()
        .map(ExprNodeDesc::getWritableObjectInspector)
        .toArray(ObjectInspector[]::new);
  }

  /** Has an aggregation emit partial results, and returns its columns. */
  public static List<ColumnInfo> makePartial(GroupByDesc groupBy, boolean byHash)
      throws HiveException {
    List<TypeInfo> types =
        HiveCompat.keys(groupBy).stream().map(ExprNodeDesc::getTypeInfo).collect(toList());
    for (AggregationDesc each : HiveCompat.aggregations(groupBy)) {
      each.setMode(
          each.getMode() == GenericUDAFEvaluator.Mode.FINAL
              ? GenericUDAFEvaluator.Mode.PARTIAL2
              : GenericUDAFEvaluator.Mode.PARTIAL1);
      types.add(
          resultType(each.getGenericUDAFEvaluator(), each.getMode(), HiveCompat.parameters(each)));
    }
    groupBy.setMode(
        byHash
            ? GroupByDesc.Mode.HASH
            : groupBy.getMode() == GroupByDesc.Mode.COMPLETE
                ? GroupByDesc.Mode.PARTIAL1
                : GroupByDesc.Mode.PARTIALS);
    groupBy.setBucketGroup(false);
    List<String> names = new ArrayList<>(HiveCompat.outputNames(groupBy));
    if (groupBy.pruneGroupingSetId()) {
      // Only the merging stage may drop the key that tells grouping sets apart.
      names.add(HiveCompat.keys(groupBy).size() - 1, "_set");
      ByName.run(groupBy, "setOutputColumnNames", names);
    }
    return IntStream.range(0, types.size())
        .mapToObj(i -> new ColumnInfo(names.get(i), types.get(i), "", false))
        .collect(toList());
  }

  /** A sink that brings the rows of each key together. */
  public static ReduceSinkDesc sinkFor(
      List<ExprNodeDesc> keyColumns, List<ExprNodeDesc> valueColumns, int reducers) {
    ArrayList<ExprNodeDesc> keys = new ArrayList<>(keyColumns);
    ArrayList<ExprNodeDesc> values = new ArrayList<>(valueColumns);
    ReduceSinkDesc sink = new ReduceSinkDesc();
    ByName.run(sink, "setKeyCols", keys);
    ByName.run(sink, "setPartitionCols", new ArrayList<>(keys));
    ByName.run(sink, "setValueCols", values);
    ByName.run(sink, "setOutputKeyColumnNames", namesFor(keys));
    ByName.run(sink, "setOutputValueColumnNames", namesFor(values));
    sink.setKeySerializeInfo(
        HiveCompat.keyTable(PlanUtils.getFieldSchemasFromColumnList(keys, "_col")));
    sink.setValueSerializeInfo(
        PlanUtils.getReduceValueTableDesc(PlanUtils.getFieldSchemasFromColumnList(values, "_col")));
    sink.setNumDistributionKeys(keys.size());
    sink.setDistinctColumnIndices(new ArrayList<>());
    sink.setColumnExprMap(new HashMap<>());
    sink.setTag(-1);
    sink.setNumReducers(reducers);
    sink.setNumBuckets(-1);
    ByName.setField(sink, "writeType", AcidUtils.Operation.NOT_ACID);
    if (!keys.isEmpty()) {
      sink.setReducerTraits(EnumSet.of(ReduceSinkDesc.ReducerTraits.UNIFORM));
    }
    return sink;
  }

  @SuppressWarnings("NonApiType") // Hive 3 takes no other list.
  private static ArrayList<String> namesFor(List<ExprNodeDesc> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> "_col" + i)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** Has an aggregation merge the partial results that {@code sink} sends. */
  public static void makeFinal(GroupByDesc groupBy, ReduceSinkDesc sink) {
    ByName.run(groupBy, "setKeys", columns(HiveCompat.keyColumns(sink), HiveCompat.keyNames(sink)));
    Iterator<ExprNodeDesc> values = valuesFrom(sink).iterator();
    for (AggregationDesc each : HiveCompat.aggregations(groupBy)) {
      ByName.run(each, "setParameters", new ArrayList<>(singletonList(values.next())));
      each.setMode(GenericUDAFEvaluator.Mode.FINAL);
      each.setDistinct(false);
    }
    groupBy.setMode(GroupByDesc.Mode.MERGEPARTIAL);
    groupBy.setBucketGroup(false);
    groupBy.setDistinct(false);
  }

  /** A sink's values, as its reducer refers to them. */
  public static List<ExprNodeDesc> valuesFrom(ReduceSinkDesc sink) {
    return columns(HiveCompat.valueColumns(sink), HiveCompat.valueNames(sink));
  }

  @SuppressWarnings("NonApiType") // Hive 3 takes no other list.
  private static ArrayList<ExprNodeDesc> columns(List<ExprNodeDesc> sent, List<String> names) {
    return IntStream.range(0, sent.size())
        .mapToObj(i -> new ExprNodeColumnDesc(sent.get(i).getTypeInfo(), names.get(i), "", false))
        .collect(Collectors.toCollection(ArrayList::new));
  }

  /** For Hive 4, which has in the plan when a partial aggregation gives up. */
  public static void neverGiveUpBelow(Operator<?> root) {
    Wiring.below(root).stream()
        .map(Operator::getConf)
        .filter(GroupByDesc.class::isInstance)
        .forEach(
            desc -> HiveCompat.setLeastReduction((GroupByDesc) desc, HiveSettings.NEVER_GIVE_UP));
  }
}
