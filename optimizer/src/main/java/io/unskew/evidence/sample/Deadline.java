package io.unskew.evidence.sample;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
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

  /** Work that asks its {@link Reading} now and then whether to go on. */
  interface Job {
    void run(Reading reading) throws HiveException, IOException;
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

  /** Runs a job that others must wait for. It gets two thirds of the time that is left. */
  void run(Source source, Duration atLeast, Job job) throws HiveException, IOException {
    long now = System.nanoTime();
    Reading reading = start(source, now + Math.max(atLeast.toNanos(), (end - now) * 2 / 3), job);
    finish(reading);
  }

  /**
   * Starts a job as the calling user, and gives it a third of the time that is left to itself. It
   * then goes on beside the later ones, so one slow table does not cost the others their samples.
   */
  Reading startAhead(Source source, Job job) throws IOException {
    Reading reading = start(source, end, job);
    await(reading, reading.nanosLeft() / 3);
    return reading;
  }

  /** Waits for a job until its time is up, stops it, and throws what it threw. */
  void finish(Reading reading) throws HiveException, NoSample {
    boolean ended = await(reading, reading.nanosLeft());
    reading.stop();
    missed |= !ended;
    if (ended) {
      reading.thread().get().rethrowFailure();
    }
  }

  private Reading start(Source source, long jobEnd, Job job) throws IOException {
    Reading reading = new Reading(source, jobEnd);
    if (!cancelled && reading.nanosLeft() > 0) {
      reading.start(() -> job.run(reading));
    }
    return reading;
  }

  private boolean await(Reading reading, long nanos) {
    long until = System.nanoTime() + nanos;
    Optional<ReaderThread> reader = reading.thread();
    try {
      while (reader.isPresent()
          && !reader.get().endsWithin(Math.min(until - System.nanoTime(), POLL_NANOS))) {
        if (cancelled || System.nanoTime() - until >= 0) {
          return false;
        }
      }
      return reader.isPresent();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      cancel();
      return false;
    }
  }
}
