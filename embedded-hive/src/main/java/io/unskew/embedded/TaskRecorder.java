package io.unskew.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.tez.common.counters.AbstractCounterGroup;
import org.apache.tez.common.counters.CounterGroup;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.common.counters.TezCounters;
import org.apache.tez.dag.api.oldrecords.TaskAttemptState;
import org.apache.tez.dag.app.AppContext;
import org.apache.tez.dag.history.DAGHistoryEvent;
import org.apache.tez.dag.history.events.TaskAttemptFinishedEvent;
import org.apache.tez.dag.history.recovery.RecoveryService;

/**
 * Writes a line for each finished task. It takes the place of Tez's recovery service, because local
 * mode fixes the history service to one that buffers its file until the session ends.
 */
public final class TaskRecorder extends RecoveryService {
  static final String FILE_SETTING = "io.unskew.embedded.task.log";

  /** Whether Tez's recovery log is written too. */
  public static final String RECOVERS_SETTING = "io.unskew.embedded.recovers";

  private static final Pattern ATTEMPT = Pattern.compile("attempt_.+_\\d+_(\\d+)_\\d+");
  private static final Pattern VERTEX = Pattern.compile("vertexName=([^,]+),");

  private static volatile Consumer<TaskRun> listener = task -> {};

  /** In local mode, it hears of each task that succeeds, in place of the listener before. */
  public static void tell(Consumer<TaskRun> newListener) {
    listener = newListener;
  }

  public TaskRecorder(AppContext context) {
    super(context);
  }

  @Override
  public synchronized void handle(DAGHistoryEvent event) throws IOException {
    if (getConfig().getBoolean(RECOVERS_SETTING, false)) {
      super.handle(event);
    }
    if (event.getHistoryEvent() instanceof TaskAttemptFinishedEvent finished
        && finished.getState() == TaskAttemptState.SUCCEEDED) {
      IdleTaskThreads.release();
      TaskRun task = describe(finished);
      Files.writeString(
          Path.of(getConfig().get(FILE_SETTING)), task.toLine(), StandardOpenOption.APPEND);
      listener.accept(task);
    }
  }

  private static TaskRun describe(TaskAttemptFinishedEvent event) {
    MatchResult attempt = find(ATTEMPT, event.getTaskAttemptID().toString());
    TezCounters counters = event.getCounters();
    return new TaskRun(
        attempt.group(),
        find(VERTEX, event.toString()).group(1),
        Integer.parseInt(attempt.group(1)),
        event.getFinishTime() - event.getStartTime(),
        counters.findCounter(TaskCounter.REDUCE_INPUT_RECORDS).getValue()
            + counters.findCounter(TaskCounter.INPUT_RECORDS_PROCESSED).getValue(),
        counters.findCounter(TaskCounter.OUTPUT_BYTES).getValue(),
        counters.findCounter(TaskCounter.ADDITIONAL_SPILLS_BYTES_WRITTEN).getValue(),
        limited(counters));
  }

  private static Map<String, Long> limited(TezCounters counters) {
    Map<String, Long> values = new TreeMap<>();
    for (CounterGroup group : counters) {
      if (group instanceof AbstractCounterGroup) {
        String prefix = group.getName().equals("Unskew") ? "" : group.getName() + ":";
        group.forEach(counter -> values.put(prefix + counter.getName(), counter.getValue()));
      }
    }
    return values;
  }

  private static MatchResult find(Pattern pattern, String text) {
    return pattern.matcher(text).results().findFirst().orElseThrow();
  }
}
