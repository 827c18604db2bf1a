package io.unskew.remedy.bypass.task;

import io.unskew.exec.TezTaskIo;
import io.unskew.hive.TaskInternals;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.common.counters.TezCounter;
import org.apache.tez.common.counters.TezCounters;
import org.apache.tez.runtime.api.Input;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.api.TaskFailureType;
import org.apache.tez.runtime.library.common.InputAttemptIdentifier;

/**
 * Fails a task that keeps failing to fetch a broadcast.
 *
 * <p>Tez's sorted input gives up in the end, and the task runs on another node. Its unsorted input
 * never does: it blames the producer until that has no attempt left, and the query fails. A
 * producer has four attempts, so this gives up when it has seen two of them discarded, and still
 * fails. Time tells nothing: Tez may take minutes to believe in a lost node.
 */
final class FetchWatch implements AutoCloseable {
  private static final int MOST_ATTEMPTS_BLAMED = 2;
  private static final long TICK_MILLIS = 200;

  private final TezCounter failures;
  private final TezCounter successes;
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private long failuresSeen;
  private long successesSeen;
  private final Supplier<Collection<InputAttemptIdentifier>> discarded;
  private final Set<InputAttemptIdentifier> discardedSeen = new HashSet<>();

  /** For each producer, its attempts that were discarded while this task kept failing. */
  private final Map<Integer, Integer> attemptsBlamed = new HashMap<>();

  private boolean isFailing;
  private boolean hasTicked;

  /** {@code discarded} gives the producers' attempts whose output Tez has declared lost. */
  FetchWatch(TezCounters ofTheInput, Supplier<Collection<InputAttemptIdentifier>> discarded) {
    this.discarded = discarded;
    failures = ofTheInput.findCounter(TaskCounter.NUM_FAILED_SHUFFLE_INPUTS);
    successes = ofTheInput.findCounter(TaskCounter.NUM_SHUFFLED_INPUTS);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It runs until it is closed.
  static FetchWatch over(String vertex) {
    Input input = TezTaskIo.context().getInput(vertex);
    FetchWatch watch =
        new FetchWatch(TezTaskIo.countersOf(input), () -> TaskInternals.discardedAttemptsOf(input));
    ProcessorContext task = TezTaskIo.task();
    watch.clock.scheduleWithFixedDelay(
        () -> {
          if (watch.tickAndGiveUp()) {
            String message = "This task keeps failing to fetch the hot rows from " + vertex;
            task.reportFailure(TaskFailureType.NON_FATAL, new IOException(message), message);
            watch.close();
          }
        },
        TICK_MILLIS,
        TICK_MILLIS,
        TimeUnit.MILLISECONDS);
    return watch;
  }

  boolean tickAndGiveUp() {
    long failed = failures.getValue();
    long fetched = successes.getValue();
    if (fetched > successesSeen) {
      attemptsBlamed.clear();
      isFailing = false;
    }
    boolean givesUp =
        failed > failuresSeen
            && attemptsBlamed.values().stream().anyMatch(blamed -> blamed >= MOST_ATTEMPTS_BLAMED);
    isFailing |= failed > failuresSeen;
    for (InputAttemptIdentifier attempt : discarded.get()) {
      // A task that starts late also hears of earlier losses, all in its first tick.
      if (discardedSeen.add(attempt) && isFailing && hasTicked) {
        attemptsBlamed.merge(attempt.getInputIdentifier(), 1, Integer::sum);
      }
    }
    hasTicked = true;
    failuresSeen = failed;
    successesSeen = fetched;
    return givesUp;
  }

  @Override
  public void close() {
    clock.shutdown();
  }
}
