package io.unskew.remedy.bypass;

import io.unskew.balance.HotKey;
import io.unskew.exec.SinkStage;
import io.unskew.exec.hashjoin.Shortcut;
import io.unskew.hive.HiveSettings;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.bypass.task.BroadcastCopy;
import io.unskew.remedy.bypass.task.BroadcastOutput;
import io.unskew.remedy.bypass.task.HotKeyJoin;
import io.unskew.remedy.bypass.task.HotKeyJoinDesc;
import io.unskew.remedy.bypass.task.HotRowBroadcast;
import io.unskew.remedy.bypass.task.HotRowBypass;
import io.unskew.rewrite.JoinShape;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Tap;
import io.unskew.rewrite.vector.JoinTail;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;

/** The stages of a bypass, with the operators that they feed. */
final class BypassTaps {
  private final RuleContext context;
  private final JoinShape sides;
  private final int[] hashes;

  /** Keys that cannot match need no row of the other side. */
  private final boolean broadcasts;

  BypassTaps(RuleContext context, JoinShape sides, List<HotKey> keys) {
    this.context = context;
    this.sides = sides;
    this.hashes = keys.stream().mapToInt(HotKey::hash).toArray();
    this.broadcasts = keys.stream().anyMatch(HotKey::canMatch);
  }

  static long maxBytes(RuleContext context) {
    return Math.min(
        context.limits.maxBroadcastBytes, HiveSettings.containerBytes(context.conf) / 8);
  }

  /** Those in a join's tail, whose copies in the scan tasks need their small sides too. */
  static Stream<PlanNode> mapJoinsOf(Shuffle join) {
    return join.consumer().retainedTail().stream()
        .filter(operator -> operator.getConf() instanceof MapJoinDesc)
        .map(join.node()::at);
  }

  List<Tap> all() {
    boolean sendsWitnesses =
        broadcasts && !context.shuffle.consumer().maySpread(sides.streamed.position());
    List<Tap> taps = new ArrayList<>();
    taps.add(
        new Tap(sides.streamedSink(), new HotRowBypass(hashes, sendsWitnesses))
            .feeding(this::hotJoin));
    if (broadcasts) {
      taps.add(
          toTheScan(
              sides.buildSink(),
              new HotRowBroadcast(hashes, context.shuffle.keyFormat(), maxBytes(context))));
    }
    mapJoinsOf(context.shuffle)
        .flatMap(this::smallSidesOf)
        .forEach(
            sink ->
                taps.add(
                    toTheScan(sink, new BroadcastCopy(sides.streamedSink().work().getName()))));
    return taps;
  }

  private Stream<PlanNode> smallSidesOf(PlanNode mapJoin) {
    return ((MapJoinDesc) mapJoin.desc())
        .getParentToInput().keySet().stream()
            .flatMap(position -> context.shuffle.stage().sinksFeeding(mapJoin, position).stream());
  }

  private Tap toTheScan(PlanNode sink, SinkStage stage) {
    BaseWork scan = sides.streamedSink().work();
    return new Tap(sink, stage)
        .broadcastingTo(scan)
        .feeding(plan -> new BroadcastOutput(sink.operator(), scan.getName()));
  }

  private HotKeyJoin hotJoin(ShufflePlan plan) throws HiveException, IOException {
    HotKeyJoinDesc desc = new HotKeyJoinDesc();
    desc.broadcastFrom = broadcasts ? sides.buildSink().work().getName() : null;
    desc.maxBytes = maxBytes(context);
    desc.hottestHash = hashes[0];
    boolean writesFiles =
        context.shuffle.consumer().tail().stream()
            .anyMatch(operator -> operator.getConf() instanceof FileSinkDesc);
    desc.taskIndexOffset = writesFiles ? plan.mostTasks() : 0;
    desc.explain(sides.kind().word() + " join of the hot keys, with no shuffle");
    HotKeyJoin hotJoin = new HotKeyJoin(context.shuffle.node().operator(), desc);
    JoinTail.besideHives(hotJoin, sides, context.conf);
    if (desc.isVectorized() && !desc.testsConditions) {
      desc.shortcut = Shortcut.around(sides.streamedSink().operator()).orElse(null);
    }
    return hotJoin;
  }
}
