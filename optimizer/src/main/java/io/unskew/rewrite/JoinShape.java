package io.unskew.rewrite;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.exec.hashjoin.BatchJoinDesc;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.JoinKind;
import io.unskew.hive.TezGraph;
import io.unskew.hive.Wiring;
import io.unskew.plan.Join;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;

/** A join of two inputs, as Unskew's own join operators see it. */
public final class JoinShape {
  public final Shuffle join;
  public final TezGraph graph;
  public final ShuffleInput streamed;
  public final ShuffleInput build;

  public JoinShape(Shuffle join, int streamedPosition) throws Refused {
    Refusal.MANY_INPUTS.unless(join.inputs().size() == 2);
    this.join = join;
    this.graph = join.graph();
    this.streamed = join.inputs().get(streamedPosition);
    this.build = join.inputs().get(1 - streamedPosition);
  }

  /** The sinks of a union all serialize their rows alike. */
  public PlanNode streamedSink() {
    return streamed.sinks().get(0);
  }

  public PlanNode buildSink() {
    return build.sinks().get(0);
  }

  public JoinKind kind() {
    return JoinKind.seenFrom(Join.of(join).desc(), streamed.position());
  }

  public boolean hasFurtherConditions() {
    return !Join.of(join).furtherConditions().isEmpty();
  }

  public void describe(BatchJoinDesc desc, HiveConf conf) {
    desc.kind = kind();
    desc.key = join.keyFormat();
    desc.original = (JoinDesc) Wiring.copyOfDesc(join.node().operator());
    desc.streamedPosition = (byte) streamed.position();
    desc.keyTable = streamedSink().sinkDesc().getKeySerializeInfo();
    desc.streamedValueTable = streamedSink().sinkDesc().getValueSerializeInfo();
    desc.buildValueTable = buildSink().sinkDesc().getValueSerializeInfo();
    desc.usedColumns = outputColumns();
    desc.keepsOrderOfMatches = join.writes().compressByOrder();
    desc.rowsOfATurn = desc.keepsOrderOfMatches ? rowsOfATurn(conf) : 1;
  }

  /** For each output column of the join, its place in a batch. */
  private int[] outputColumns() {
    List<String> ofStreamedSide = inputColumns(streamedSink());
    List<String> ofBuildSide = inputColumns(buildSink());
    JoinDesc desc = Join.of(join).desc();
    IntStream.Builder places = IntStream.builder();
    for (Byte position : desc.getTagOrder()) {
      boolean isStreamed = position == streamed.position();
      for (ExprNodeDesc column : desc.getExprs().getOrDefault(position, emptyList())) {
        int place =
            (isStreamed ? ofStreamedSide : ofBuildSide)
                .indexOf(((ExprNodeColumnDesc) column).getColumn());
        if (place < 0) {
          throw new IllegalStateException("The join reads a column that its sink does not write");
        }
        places.add(isStreamed ? place : ofStreamedSide.size() + place);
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
    if (desc.getTagOrder()[0] == streamed.position()) {
      return 1;
    }
    return desc.getBigTablePosition() == streamed.position()
        ? Math.max(1, HiveSettings.joinEmitInterval(conf))
        : Integer.MAX_VALUE;
  }

  /**
   * Hive's join heeds a condition on one side alone only in an outer join, and on the side that is
   * filled with NULLs it notes the outcome for a whole key. Where the build side is the left input,
   * Hive's order of the matches would be lost.
   */
  public boolean canTestItsConditions() {
    JoinDesc desc = Join.of(join).desc();
    int[][] heeded = desc.getFilterMap();
    boolean oneSidedAreHeeded =
        desc.getFilters() == null
            || desc.getFilters().entrySet().stream()
                .allMatch(
                    side ->
                        side.getValue().isEmpty()
                            || (side.getKey() == streamed.position()
                                && kind() == JoinKind.OUTER
                                && heeded != null
                                && heeded[side.getKey()] != null));
    boolean losesOrder =
        desc.getTagOrder()[0] != streamed.position() && join.writes().compressByOrder();
    return oneSidedAreHeeded && !(hasFurtherConditions() && losesOrder);
  }
}
