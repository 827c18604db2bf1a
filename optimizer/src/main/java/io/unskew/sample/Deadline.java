package io.unskew.sample;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * The probe's time limit, which holds even when the file system hangs: the reading is done on a
 * thread that can be left behind.
 */
public final class Deadline {

  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private long end = System.nanoTime();
  private volatile boolean cancelled;
  private volatile boolean missed;

  /** Starts the clock. */
  public void start(Duration limit) {
    end = System.nanoTime() + limit.toNanos();
  }

  /** Work that asks now and then whether to go on. */
  interface Job {
    void run(BooleanSupplier stopped) throws HiveException, IOException;
  }

  public void cancel() {
    cancelled = true;
  }

  public boolean isCancelled() {
    return cancelled;
  }

  /** Whether any job was cut short. */
  public boolean wasMissed() {
    return missed;
  }

  /**
   * Runs a job as the calling user. It gets two thirds of the time that is left, so that one slow
   * table does not blind the probe to the others.
   */
  void run(Duration atLeast, Job job) throws HiveException, IOException {
    long now = System.nanoTime();
    long jobEnd = now + Math.max(atLeast.toNanos(), (end - now) * 2 / 3);
    AtomicBoolean stopped = new AtomicBoolean();
    Optional<ReaderThread> reader =
        cancelled || jobEnd <= now
            ? Optional.empty()
            : ReaderThread.start(() -> job.run(stopped::get));
    try {
      missed |= !reader.isPresent() || !await(reader.get(), jobEnd);
    } finally {
      // No interrupt: it would close channels that the file system shares with other queries.
      stopped.set(true);
    }
  }

  private boolean await(ReaderThread reader, long until) throws HiveException, NoSample {
    try {
      while (!reader.endsWithin(Math.min(until - System.nanoTime(), POLL_NANOS))) {
        if (cancelled || System.nanoTime() - until >= 0) {
          return false;
        }
      }
      reader.rethrowFailure();
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      cancel();
      return false;
    }
  }
}
