package io.unskew.it;

import io.unskew.balance.AdminLimits;
import io.unskew.balance.KeyCensus;
import io.unskew.balance.KeyIds;
import io.unskew.balance.KeyProfile;
import io.unskew.balance.SampleRun;
import io.unskew.balance.Skew;
import io.unskew.evidence.Partitions;
import io.unskew.evidence.RowWidths;
import io.unskew.evidence.sample.Deadline;
import io.unskew.evidence.sample.EncryptionZones;
import io.unskew.evidence.sample.FolderSizes;
import io.unskew.exec.SinkStage;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.Consumer;
import io.unskew.plan.Shuffle;
import io.unskew.plan.Stage;
import io.unskew.rewrite.Estimate;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.SessionOptions;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Storage;
import io.unskew.rewrite.Tap;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.QueryProperties;
import org.apache.hadoop.hive.ql.exec.ExplainTask;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * A shuffle of a statement that Hive has compiled, with made-up evidence that one key has half of
 * each input's rows.
 */
public record CompiledShuffle(Shuffle shuffle, Skew skew, QueryContext query) {
  public static final int HOT_HASH = 3;
  private static final int REDUCERS = 8;
  private static Stage stage;
  private static HiveConf conf;

  /** Keeps the plan of an EXPLAIN. */
  public static final class Capture extends AbstractSemanticAnalyzerHook {
    @Override
    public void postAnalyze(HiveSemanticAnalyzerHookContext context, List<Task<?>> roots) {
      stage =
          Stage.of(HiveCompat.rootTasks(((ExplainTask) roots.get(0)).getWork()).get(0))
              .orElseThrow();
      conf = new HiveConf((HiveConf) context.getConf());
    }
  }

  /** The statement's first shuffle with a consumer of this kind. */
  public static CompiledShuffle of(Class<? extends Consumer> kind, String sql, String... settings) {
    Clicks.open()
        .explain(
            sql,
            TestHive.with(
                settings,
                "hive.cbo.enable=false",
                "hive.semantic.analyzer.hook=" + Capture.class.getName()));
    Shuffle shuffle =
        Shuffle.worthALook(stage, 0).stream()
            .filter(each -> kind.isInstance(each.consumer()))
            .findFirst()
            .orElseThrow();
    AdminLimits limits = new AdminLimits(1000, 10, 1000, 1 << 20, 1 << 30, 1 << 20, false);
    KeyProfile halfHot =
        KeyProfile.measured(
            List.of(SampleRun.stated(KeyIds.of(HOT_HASH), 10_000)), 10_000, Map.of());
    Deadline deadline = new Deadline();
    deadline.start(Duration.ofMinutes(1));
    Partitions partitions = new Partitions(List.of());
    Storage storage =
        new Storage(
            new RowWidths(partitions),
            new FolderSizes(conf, partitions, deadline),
            new EncryptionZones(conf, deadline));
    return new CompiledShuffle(
        shuffle,
        new Skew(
            new KeyCensus(Collections.nCopies(shuffle.inputs().size(), halfHot)),
            REDUCERS,
            REDUCERS,
            limits),
        new QueryContext(
            conf,
            new QueryProperties(),
            limits,
            SessionState.getHDFSSessionPath(conf),
            new SessionOptions(false, false, Optional.empty(), Map.of()),
            storage,
            false));
  }

  /** Hive's own plan, said to have no straggler. */
  public ShufflePlan evenPlan() {
    return new ShufflePlan(
        shuffle,
        skew,
        new Estimate(skew.keys(), skew.census().without(skew.keys(), REDUCERS, hash -> hash)));
  }

  public List<Tap> on(int input, SinkStage stage) {
    return Tap.onEach(shuffle.inputs().get(input).sinks(), sink -> stage);
  }
}
