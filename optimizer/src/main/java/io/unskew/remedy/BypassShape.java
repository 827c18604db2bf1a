package io.unskew.remedy;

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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** The parts of a join whose hot rows can skip the shuffle. No other join has one. */
final class BypassShape {
  final ShuffleJoin join;
  final TezGraph graph;
  final int bigPosition;
  final PlanNode big;
  final PlanNode dimension;
  final boolean broadcasts;

  /** The vertices to which the join's tail shuffles. */
  final List<BaseWork> nextVertices = new ArrayList<>();

  BypassShape(ShuffleJoin join, int bigPosition, boolean broadcasts) throws Unsuited {
    require(join.stage() instanceof TezStage, "it does not run on Tez");
    require(join.desc() instanceof CommonMergeJoinDesc, "it is a hash join");
    require(join.inputs().get(bigPosition).sinks().size() == 1, "its big side is a UNION ALL");
    this.join = join;
    this.graph = ((TezStage) join.stage()).graph();
    this.bigPosition = bigPosition;
    this.big = join.inputs().get(bigPosition).sinks().get(0);
    this.dimension = join.inputs().get(1 - bigPosition).sinks().get(0);
    this.broadcasts = broadcasts;
    require(big.work() instanceof MapWork, "its big side comes from another shuffle");
    checkJoin();
    if (broadcasts) {
      checkBroadcast(join.inputs().get(1 - bigPosition));
    }
    require(!graph.isInUnion(join.node().work()), "it is part of a UNION ALL");
    for (Operator<?> operator : join.tail()) {
      checkTail(operator.getConf());
    }
  }

  JoinKind kind() {
    return JoinKind.seenFrom(join.desc(), bigPosition);
  }

  private void checkJoin() throws Unsuited {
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
    // The hot join compares keys by their bytes.
    TypeInfo[] types = KeyFormat.typesOf(big.sinkDesc().getKeySerializeInfo());
    require(
        join.sinks().stream()
                .allMatch(
                    sink ->
                        Arrays.equals(
                            types, KeyFormat.typesOf(sink.sinkDesc().getKeySerializeInfo())))
            && (!broadcasts || Arrays.stream(types).allMatch(BypassShape::equalsByBytes)),
        "its keys can be equal without having the same bytes");
    require(
        join.sinks().stream()
            .flatMap(sink -> Expressions.evaluatedBy(sink.desc()).orElse(emptyList()).stream())
            .allMatch(BypassShape::fitsInABatch),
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

  private void checkBroadcast(JoinInput input) throws Unsuited {
    require(input.sinks().size() == 1, "its dimension is a UNION ALL");
    // Otherwise two attempts of a scan task might disagree on whether the hot rows fit.
    require(input.repeatsRowsOf(dimension), "its dimension may differ when a task reruns");
    require(
        graph.canConnect(dimension.work(), big.work()),
        "its two sides already depend on each other");
  }

  private void checkTail(OperatorDesc desc) throws Unsuited {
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
    } else if (desc instanceof ReduceSinkDesc) {
      Optional<BaseWork> next =
          graph.reducerAfter(join.node().work(), ((ReduceSinkDesc) desc).getOutputName());
      require(
          next.isPresent() && !nextVertices.contains(next.get()), "its rows go on to a hash join");
      require(
          graph.canConnect(big.work(), next.get()),
          "its big side's scan already feeds the next join");
      nextVertices.add(next.get());
    } else {
      require(
          desc instanceof SelectDesc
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

  static void require(boolean condition, String otherwise) throws Unsuited {
    if (!condition) {
      throw new Unsuited(otherwise);
    }
  }
}
