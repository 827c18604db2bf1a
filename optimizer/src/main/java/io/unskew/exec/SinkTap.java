package io.unskew.exec;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.ReduceSinkOperator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link SinkStage}. It stands in front of a reduce sink and wraps the sink's collector.
 *
 * <p>It hands rows and batches on unread, so it suits row-mode and vectorized sinks alike. It poses
 * as the sink, because both engines give the collector to the first sink that they meet.
 */
public final class SinkTap extends AddedOperator<SinkStage> {
  private static final long serialVersionUID = 1L;

  private @Nullable Operator<?> branch;
  private transient SinkStage.@Nullable Run run;
  private transient @Nullable InputEnd inputEnd;

  SinkTap() {}

  public SinkTap(Operator<?> sink, SinkStage stage, @Nullable Operator<?> branch) {
    super(stage.kind(), sink, stage);
    this.branch = branch;
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    Set<Trait> traits = conf.traits();
    if (traits.contains(Trait.REPLAYS_COPIES) || traits.contains(Trait.REPLAYS_ALL)) {
      inputEnd = InputEnd.watch();
    }
  }

  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // Hive's signature is raw.
  public void setOutputCollector(OutputCollector shuffle) {
    try {
      run = conf.open(new TaskContext(), shuffle);
    } catch (HiveException | IOException e) {
      throw new IllegalStateException(e);
    }
    getChildOperators().get(0).setOutputCollector(run);
  }

  @Override
  public void process(Object rows, int tag) throws HiveException {
    if (run == null) {
      // Going on would reroute one side of the join only, and silently lose rows.
      throw new HiveException(
          "Unskew: this Hive did not connect " + getOperatorId() + " to its output");
    }
    run.handOn(rows, childOperatorsArray[0]);
  }

  /** The taps below may send rows as they close, so this one's last rows leave after that. */
  @Override
  public void close(boolean abort) throws HiveException {
    Reporter counters = reporter;
    super.close(abort);
    SinkStage.Run ending = run;
    // A container keeps its operators for its next task.
    run = null;
    if (ending == null) {
      return;
    }
    // Hive has let go of the reporter, which the stage still needs for its counters.
    reporter = counters;
    try {
      if (!abort) {
        ending.finish();
      }
    } catch (IOException e) {
      throw new HiveException(e);
    } finally {
      reporter = null;
      ending.release();
    }
  }

  @Override
  public String getName() {
    return ReduceSinkOperator.getOperatorName();
  }

  @Override
  public boolean getIsReduceSink() {
    return true;
  }

  @Override
  public String getReduceOutputName() {
    return getChildOperators().get(0).getReduceOutputName();
  }

  @Override
  protected void processMadeUpRows() throws HiveException, IOException {
    conf.rehearse(conf.open(new TaskContext(), (key, value) -> {}));
  }

  private final class TaskContext implements SinkStage.Context {
    @Override
    public Configuration settings() {
      return getConfiguration();
    }

    @Override
    public int taskIndex() {
      return AddedOperator.taskIndex(getConfiguration());
    }

    @Override
    public String destination() {
      return getReduceOutputName();
    }

    @Override
    public void count(String counter, long rows) {
      SinkTap.this.count(counter, rows);
    }

    @Override
    public void countShuffledRow() {
      runTimeNumRows++;
    }

    @Override
    public Operator<?> branch() {
      return requireNonNull(branch);
    }

    @Override
    public void checkInputEnded() throws HiveException {
      requireNonNull(inputEnd).check();
    }
  }
}
