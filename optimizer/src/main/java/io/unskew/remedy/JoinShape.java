package io.unskew.remedy;

import static io.unskew.remedy.Remedy.Unsuited.require;
import static java.util.Collections.emptyList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.TezGraph;
import io.unskew.plan.Expressions;
import io.unskew.plan.JoinInput;
import io.unskew.plan.JoinKind;
import io.unskew.plan.PlanNode;
import io.unskew.plan.ShuffleJoin;
import io.unskew.plan.TezStage;
import io.unskew.remedy.Remedy.Unsuited;
import io.unskew.task.KeyFormat;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** A merge join that Unskew's own join operators can do, and whose tail can be copied for them. */
final class JoinShape {
  final ShuffleJoin join;
  final TezGraph graph;
  final JoinInput big;
  final JoinInput dimension;

  /** Where only keys that cannot match are joined, no key is compared. */
  JoinShape(ShuffleJoin join, int bigPosition, boolean comparesKeys) throws Unsuited {
    requireTwoInputs(join);
    require(join.stage() instanceof TezStage, "it does not run on Tez");
    require(join.desc() instanceof CommonMergeJoinDesc, "it is a hash join");
    this.join = join;
    this.graph = ((TezStage) join.stage()).graph();
    this.big = join.inputs().get(bigPosition);
    this.dimension = join.inputs().get(1 - bigPosition);
    checkJoin(comparesKeys);
    require(!comparesKeys || dimension.sinks().size() == 1, "its dimension is a UNION ALL");
    require(!graph.isInUnion(join.node().work()), "it is part of a UNION ALL");
    for (Operator<?> operator : join.tail()) {
      checkTail(operator.getConf());
    }
  }

  static void requireTwoInputs(ShuffleJoin join) throws Unsuited {
    require(join.inputs().size() == 2, "it joins more than two inputs");
  }

  /** The sinks of a union all serialize their rows alike. */
  PlanNode bigSink() {
    return big.sinks().get(0);
  }

  PlanNode dimensionSink() {
    return dimension.sinks().get(0);
  }

  JoinKind kind() {
    return JoinKind.seenFrom(join.desc(), big.position());
  }

  private void checkJoin(boolean comparesKeys) throws Unsuited {
    List<ExprNodeDesc> filters = Expressions.filtersOf(join.desc());
    require(
        filters.isEmpty()
            || (join.desc().getConds()[0].getType() == JoinDesc.INNER_JOIN
                && filters.equals(join.desc().getResidualFilterExprs())),
        "its ON clause has more than equalities");
    require(
        join.desc().getExprs().values().stream()
            .flatMap(List::stream)
            .allMatch(ExprNodeColumnDesc.class::isInstance),
        "it computes columns");
    // Keys are compared by their bytes.
    TypeInfo[] types = KeyFormat.typesOf(bigSink().sinkDesc().getKeySerializeInfo());
    require(
        join.sinks().stream()
                .allMatch(
                    sink ->
                        Arrays.equals(
                            types, KeyFormat.typesOf(sink.sinkDesc().getKeySerializeInfo())))
            && (!comparesKeys || Arrays.stream(types).allMatch(JoinShape::equalsByBytes)),
        "its keys can be equal without having the same bytes");
    require(
        join.sinks().stream()
            .flatMap(sink -> Expressions.evaluatedBy(sink.desc()).orElse(emptyList()).stream())
            .allMatch(JoinShape::fitsInABatch),
        "it carries a BINARY or a complex column");
  }

  private static boolean equalsByBytes(TypeInfo type) {
    return !type.getTypeName().matches("float|double|char.*");
  }

  /** Not BINARY: Hive hashes the spare bytes of the buffer that a batch hands one out in. */
  private static boolean fitsInABatch(ExprNodeDesc column) {
    return column
        .getTypeString()
        .matches("boolean|\\w*int|float|double|decimal.*|string|(var)?char.*|date|timestamp");
  }

  private static void checkTail(OperatorDesc desc) throws Unsuited {
    if (desc instanceof FileSinkDesc) {
      FileSinkDesc sink = (FileSinkDesc) desc;
      Properties table = sink.getTableInfo().getProperties();
      require(
          !AcidUtils.isTablePropertyTransactional(table)
              && !sink.isMmTable()
              && sink.getWriteType() == AcidUtils.Operation.NOT_ACID,
          "it writes a transactional table");
      require(
          !sink.getTableInfo().isNonNative() && !sink.isLinkedFileSink(),
          "it writes through a storage handler or a union");
      // Every scan task would open a file in every partition, past Hive's limits on both.
      require(sink.getDynPartCtx() == null, "it writes dynamic partitions");
    } else {
      require(
          desc instanceof ReduceSinkDesc
              || desc instanceof SelectDesc
              || desc instanceof FilterDesc
              || desc instanceof GroupByDesc
              || HiveCompat.isTopNKey(desc),
          "a map join, LIMIT or lateral view follows it");
    }
    require(!usesARuntimeFilter(desc), "a runtime filter follows it");
  }

  private static boolean usesARuntimeFilter(OperatorDesc desc) {
    boolean builds =
        desc instanceof GroupByDesc
            && HiveCompat.aggregations((GroupByDesc) desc).stream()
                .anyMatch(each -> each.getGenericUDAFName().equals("bloom_filter"));
    return builds
        || Expressions.evaluatedBy(desc).orElse(emptyList()).stream()
            .anyMatch(Expressions::isRuntimeFilter);
  }
}
