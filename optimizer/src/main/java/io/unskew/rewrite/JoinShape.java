package io.unskew.rewrite;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.JoinKind;
import io.unskew.hive.TezGraph;
import io.unskew.hive.Wiring;
import io.unskew.plan.Expressions;
import io.unskew.plan.Join;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.exec.hashjoin.BatchJoinDesc;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** A merge join that Unskew's own join operators can do. */
public final class JoinShape {
  public final Shuffle join;
  public final TezGraph graph;
  public final ShuffleInput big;
  public final ShuffleInput dimension;

  /** Where only keys that cannot match are joined, no key is compared. */
  public JoinShape(Shuffle join, int bigPosition, boolean comparesKeys) throws Refused {

    Refusal.NOT_ON_TEZ.unless(join.stage().graph().isPresent());
    Refusal.ALREADY_HASH_JOIN.unless(Join.of(join).desc() instanceof CommonMergeJoinDesc);
    this.join = join;
    this.graph = join.stage().graph().get();
    this.big = join.inputs().get(bigPosition);
    this.dimension = join.inputs().get(1 - bigPosition);
    checkJoin(comparesKeys);
    Refusal.DIMENSION_IS_UNION.unless(!comparesKeys || dimension.sinks().size() == 1);
  }

  /** The sinks of a union all serialize their rows alike. */
  public PlanNode bigSink() {
    return big.sinks().get(0);
  }

  public PlanNode dimensionSink() {
    return dimension.sinks().get(0);
  }

  public JoinKind kind() {
    return JoinKind.seenFrom(Join.of(join).desc(), big.position());
  }

  public boolean hasFurtherConditions() {
    return !Expressions.filtersOf(Join.of(join).desc()).isEmpty();
  }

  public void describe(BatchJoinDesc desc, HiveConf conf) {
    desc.kind = kind();
    desc.key = join.keyFormat();
    desc.original = (JoinDesc) Wiring.copyOfDesc(join.node().operator());
    desc.bigPosition = (byte) big.position();
    desc.keyTable = bigSink().sinkDesc().getKeySerializeInfo();
    desc.bigValueTable = bigSink().sinkDesc().getValueSerializeInfo();
    desc.dimensionValueTable = dimensionSink().sinkDesc().getValueSerializeInfo();
    desc.usedColumns = outputColumns();
    desc.keepsOrderOfMatches = join.writes().compressByOrder();
    desc.rowsOfATurn = desc.keepsOrderOfMatches ? rowsOfATurn(conf) : 1;
  }

  /** For each output column of the join, its place in a batch. */
  private int[] outputColumns() {
    List<String> ofBig = inputColumns(bigSink());
    List<String> ofDimension = inputColumns(dimensionSink());
    JoinDesc desc = Join.of(join).desc();
    IntStream.Builder places = IntStream.builder();
    for (Byte position : desc.getTagOrder()) {
      boolean isBig = position == big.position();
      for (ExprNodeDesc column : desc.getExprs().getOrDefault(position, emptyList())) {
        int place =
            (isBig ? ofBig : ofDimension).indexOf(((ExprNodeColumnDesc) column).getColumn());
        if (place < 0) {
          throw new IllegalStateException("The join reads a column that its sink does not write");
        }
        places.add(isBig ? place : ofBig.size() + place);
      }
    }
    return places.build().toArray();
  }

  private static List<String> inputColumns(PlanNode sink) {
    return Stream.of(HiveCompat.keyNames(sink.sinkDesc()), HiveCompat.valueNames(sink.sinkDesc()))
        .flatMap(List::stream)
        .collect(toList());
  }

  /**
   * Hive's join loops over its left input first, and holds only so many rows of the side that it
   * streams.
   */
  private int rowsOfATurn(HiveConf conf) {
    CommonMergeJoinDesc desc = (CommonMergeJoinDesc) Join.of(join).desc();
    if (desc.getTagOrder()[0] == big.position()) {
      return 1;
    }
    return desc.getBigTablePosition() == big.position()
        ? Math.max(1, HiveSettings.joinEmitInterval(conf))
        : Integer.MAX_VALUE;
  }

  private void checkJoin(boolean comparesKeys) throws Refused {
    Refusal.FURTHER_CONDITIONS.unless(canTestItsConditions());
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
    Refusal.COMPLEX_KEY.unless(
        Arrays.stream(types)
            .allMatch(
                type ->
                    type instanceof PrimitiveTypeInfo
                        && !type.equals(TypeInfoFactory.binaryTypeInfo)));
  }

  /**
   * Hive's join heeds a condition on one side alone only in an outer join, and on the side that is
   * filled with NULLs it notes the outcome for a whole key. Where the dimension is the left input,
   * Hive's order of the matches would be lost.
   */
  private boolean canTestItsConditions() {
    JoinDesc desc = Join.of(join).desc();
    int[][] heeded = desc.getFilterMap();
    boolean oneSidedAreHeeded =
        desc.getFilters() == null
            || desc.getFilters().entrySet().stream()
                .allMatch(
                    side ->
                        side.getValue().isEmpty()
                            || (side.getKey() == big.position()
                                && kind() == JoinKind.OUTER
                                && heeded != null
                                && heeded[side.getKey()] != null));
    boolean losesOrder = desc.getTagOrder()[0] != big.position() && join.writes().compressByOrder();
    return oneSidedAreHeeded && !(hasFurtherConditions() && losesOrder);
  }

  public static boolean equalsByBytes(TypeInfo type) {
    return !type.getTypeName().matches("float|double|char.*");
  }
}
