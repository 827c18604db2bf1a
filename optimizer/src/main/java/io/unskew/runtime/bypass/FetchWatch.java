package io.unskew.runtime.bypass;

import io.unskew.hive.TaskInternals;
import io.unskew.runtime.TezTaskIo;
import java.io.IOException;
import java.util.Collection;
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
  private int discardedSeen;
  private boolean isFailing;
  private int attemptsBlamed;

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
    int discardedNow = mostDiscardedOfOneProducer();
    if (fetched > successesSeen) {
      attemptsBlamed = 0;
      isFailing = false;
    }
    boolean givesUp = failed > failuresSeen && attemptsBlamed >= MOST_ATTEMPTS_BLAMED;
    isFailing |= failed > failuresSeen;
    if (isFailing && discardedNow > discardedSeen) {
      attemptsBlamed++;
      isFailing = false;
    }
    failuresSeen = failed;
    successesSeen = fetched;
    discardedSeen = discardedNow;
    return givesUp;
  }

  /** One lost node takes an attempt of many producers with it. */
  private int mostDiscardedOfOneProducer() {
    return discarded.get().stream()
        .mapToInt(attempt -> attempt.getAttemptNumber() + 1)
        .max()
        .orElse(0);
  }

  @Override
  public void close() {
    clock.shutdown();
  }
}
