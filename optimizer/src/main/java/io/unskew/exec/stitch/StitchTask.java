package io.unskew.exec.stitch;

import static java.util.Collections.emptyList;

import io.unskew.hive.AddedJob;
import io.unskew.hive.AddedTask;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stage between a Tez job and all that follows it, in which the job's files are stitched. */
public final class StitchTask extends AddedTask<StitchTask.Work> {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(StitchTask.class);

  private final transient HiveConf queryConf;

  /** A join and the window that it was parted from may both ask for one sink. */
  private final transient Map<FileSinkDesc, StitchedSink> sinks = new LinkedHashMap<>();

  private transient volatile @Nullable StitchJob underway;
  private transient volatile boolean cancelled;

  private StitchTask(Task<?> dag, HiveConf conf) {
    super(dag.getId() + "-Stitch", new Work());
    this.queryConf = conf;
  }

  /**
   * Meets the faults that an unknown build of Hive would cause, and returns a step that cannot
   * fail.
   */
  public static Runnable prepare(Task<?> dag, List<StitchedSink> sinks, HiveConf conf)
      throws HiveException, IOException {
    new Stitcher(new AddedJob("rehearsal", conf).scan(), new ArrayList<>()).rehearse();
    return () -> {
      StitchTask task = after(dag, conf);
      sinks.forEach(
          sink ->
              task.sinks.merge(
                  sink.desc,
                  sink,
                  (one, other) -> one.stitch.compareTo(other.stitch) <= 0 ? one : other));
    };
  }

  private static StitchTask after(Task<?> dag, HiveConf conf) {
    List<Task<?>> following =
        new ArrayList<>(Optional.ofNullable(dag.getChildTasks()).orElse(emptyList()));
    for (Task<?> task : following) {
      if (task instanceof StitchTask) {
        return (StitchTask) task;
      }
    }
    StitchTask added = new StitchTask(dag, conf);
    following.forEach(dag::removeDependentTask);
    following.forEach(added::addDependentTask);
    dag.addDependentTask(added);
    return added;
  }

  @Override
  public int execute() {
    StitchJob job = new StitchJob(this, queryConf);
    underway = job;
    boolean mayStayApart =
        sinks.values().stream().noneMatch(sink -> sink.stitch == Stitch.HIVES_FILES);
    try {
      for (StitchedSink sink : sinks.values()) {
        job.add(sink);
      }
      if (cancelled) {
        return 1;
      }
      job.copy();
      mayStayApart = false;
      job.commit();
      return 0;
    } catch (IOException | RuntimeException | LinkageError fault) {
      if (mayStayApart && !cancelled) {
        LOG.warn("Small files could not be stitched", fault);
        console.printInfo(
            "Unskew: small files could not be stitched, and stay as they were written");
        return 0;
      }
      setException(
          new IOException(
              "Unskew: the parts of a file could not be stitched, so the table is unchanged. Run the statement with unskew.disabled=stitch",
              fault));
      return 1;
    }
  }

  @Override
  public void shutdown() {
    super.shutdown();
    cancelled = true;
    Optional.ofNullable(underway).ifPresent(StitchJob::cancel);
  }

  @Override
  public String getName() {
    return "UNSKEW_STITCH";
  }

  /** Hive wants each stage to have one. */
  public static final class Work implements Serializable {
    private static final long serialVersionUID = 1L;
  }
}
