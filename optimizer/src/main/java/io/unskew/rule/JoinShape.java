package io.unskew.rule;

import static java.util.Collections.emptyList;

import io.unskew.hive.HiveSettings;
import io.unskew.hive.JoinKind;
import io.unskew.hive.TezGraph;
import io.unskew.plan.Expressions;
import io.unskew.plan.Join;
import io.unskew.plan.OperatorKind;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.runtime.KeyFormat;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.ForwardDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** A merge join that Unskew's own join operators can do, and whose tail can be copied for them. */
final class JoinShape {
  final Shuffle join;
  final TezGraph graph;
  final ShuffleInput big;
  final ShuffleInput dimension;

  /** Where only keys that cannot match are joined, no key is compared. */
  JoinShape(Shuffle join, int bigPosition, boolean comparesKeys) throws Refused {

    Refusal.NOT_ON_TEZ.unless(join.stage().graph().isPresent());
    Refusal.ALREADY_HASH_JOIN.unless(Join.of(join).desc() instanceof CommonMergeJoinDesc);
    this.join = join;
    this.graph = join.stage().graph().get();
    this.big = join.inputs().get(bigPosition);
    this.dimension = join.inputs().get(1 - bigPosition);
    checkJoin(comparesKeys);
    Refusal.DIMENSION_IS_UNION.unless(!comparesKeys || dimension.sinks().size() == 1);
    Refusal.PART_OF_UNION.unless(!graph.isInUnion(join.node().work()));
    for (Operator<?> operator : join.consumer().tail()) {
      checkTail(operator.getConf());
    }
  }

  /** The sinks of a union all serialize their rows alike. */
  PlanNode bigSink() {
    return big.sinks().get(0);
  }

  PlanNode dimensionSink() {
    return dimension.sinks().get(0);
  }

  JoinKind kind() {
    return JoinKind.seenFrom(Join.of(join).desc(), big.position());
  }

  /**
   * Hive's join loops over its left input first, and holds only so many rows of the side that it
   * streams.
   */
  int rowsOfATurn(HiveConf conf) {
    CommonMergeJoinDesc desc = (CommonMergeJoinDesc) Join.of(join).desc();
    if (desc.getTagOrder()[0] == big.position()) {
      return 1;
    }
    return desc.getBigTablePosition() == big.position()
        ? Math.max(1, HiveSettings.joinEmitInterval(conf))
        : Integer.MAX_VALUE;
  }

  private void checkJoin(boolean comparesKeys) throws Refused {
    List<ExprNodeDesc> filters = Expressions.filtersOf(Join.of(join).desc());
    Refusal.FURTHER_CONDITIONS.unless(
        filters.isEmpty()
            || (Join.of(join).desc().getConds()[0].getType() == JoinDesc.INNER_JOIN
                && filters.equals(Join.of(join).desc().getResidualFilterExprs())));
    Refusal.UNKNOWN_SHAPE.unless(
        Join.of(join).desc().getExprs().values().stream()
            .flatMap(List::stream)
            .allMatch(ExprNodeColumnDesc.class::isInstance));
    // Keys are compared by their bytes.
    TypeInfo[] types = KeyFormat.typesOf(bigSink().sinkDesc().getKeySerializeInfo());
    Refusal.KEYS_EQUAL_BY_VALUE.unless(
        join.sinks().stream()
                .allMatch(
                    sink ->
                        Arrays.equals(
                            types, KeyFormat.typesOf(sink.sinkDesc().getKeySerializeInfo())))
            && (!comparesKeys || Arrays.stream(types).allMatch(JoinShape::equalsByBytes)));
    Refusal.COMPLEX_COLUMN.unless(
        join.sinks().stream()
            .flatMap(sink -> Expressions.evaluatedBy(sink.desc()).orElse(emptyList()).stream())
            .allMatch(JoinShape::fitsInABatch));
  }

  static boolean equalsByBytes(TypeInfo type) {
    return !type.getTypeName().matches("float|double|char.*");
  }

  /** Not BINARY: Hive hashes the spare bytes of the buffer that a batch hands one out in. */
  private static boolean fitsInABatch(ExprNodeDesc column) {
    return column
        .getTypeString()
        .matches("boolean|\\w*int|float|double|decimal.*|string|(var)?char.*|date|timestamp");
  }

  private static void checkTail(OperatorDesc desc) throws Refused {
    OperatorKind kind = OperatorKind.of(desc);
    Refusal.MAP_JOIN_FOLLOWS.unless(kind != OperatorKind.MAP_JOIN);
    Refusal.LIMIT_FOLLOWS.unless(kind != OperatorKind.LIMIT);
    Refusal.LATERAL_VIEW_FOLLOWS.unless(kind != OperatorKind.LATERAL_VIEW);
    Refusal.RUNTIME_FILTER_FOLLOWS.unless(
        kind != OperatorKind.PRUNING_EVENT && !Expressions.usesARuntimeFilter(desc));
    Refusal.UNKNOWN_SHAPE.unless(!(desc instanceof ForwardDesc));
    if (kind == OperatorKind.FILE_SINK) {
      checkFiles((FileSinkDesc) desc);
    }
  }

  private static void checkFiles(FileSinkDesc sink) throws Refused {
    Refusal.TRANSACTIONAL_WRITE.unless(
        !AcidUtils.isTablePropertyTransactional(sink.getTableInfo().getProperties())
            && !sink.isMmTable()
            && sink.getWriteType() == AcidUtils.Operation.NOT_ACID);
    Refusal.HANDLER_WRITE.unless(!sink.getTableInfo().isNonNative());
    Refusal.PART_OF_UNION.unless(!sink.isLinkedFileSink());
    // Every scan task would open a file in every partition, past Hive's limits on both.
    Refusal.DYNAMIC_PARTITIONS.unless(sink.getDynPartCtx() == null);
  }
}
