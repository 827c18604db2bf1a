package io.unskew.runtime.bypass;

import io.unskew.runtime.TezTaskIo;
import java.io.IOException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.common.counters.TezCounter;
import org.apache.tez.common.counters.TezCounters;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.api.TaskFailureType;

/**
 * Fails a task that keeps failing to fetch a broadcast.
 *
 * <p>Tez's sorted input gives up in the end, and the task runs on another node. Its unsorted input
 * never does: it blames the producer until that has no attempt left, and the query fails. A
 * producer has four attempts, so this gives up at the third round of failures without a success.
 */
final class FetchWatch implements AutoCloseable {
  private static final int MOST_ROUNDS = 3;
  private static final long TICK_MILLIS = 200;

  /** The input retries without a pause, so failures in so many ticks in a row are one round. */
  private static final int TICKS_OF_A_ROUND = 15;

  private final TezCounter failures;
  private final TezCounter successes;
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private long failuresSeen;
  private long successesSeen;
  private int failingTicks;
  private int rounds;

  FetchWatch(TezCounters ofTheInput) {
    failures = ofTheInput.findCounter(TaskCounter.NUM_FAILED_SHUFFLE_INPUTS);
    successes = ofTheInput.findCounter(TaskCounter.NUM_SHUFFLED_INPUTS);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It runs until it is closed.
  static FetchWatch over(String vertex) {
    FetchWatch watch = new FetchWatch(TezTaskIo.countersOf(TezTaskIo.context().getInput(vertex)));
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
      rounds = 0;
    }
    if (failed == failuresSeen) {
      failingTicks = 0;
    } else if (failingTicks++ % TICKS_OF_A_ROUND == 0) {
      rounds++;
    }
    failuresSeen = failed;
    successesSeen = fetched;
    return rounds >= MOST_ROUNDS;
  }

  @Override
  public void close() {
    clock.shutdown();
  }
}
