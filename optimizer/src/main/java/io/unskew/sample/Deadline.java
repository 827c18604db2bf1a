package io.unskew.sample;

import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * The probe's time limit, which holds even when the file system hangs: the reading is done on a
 * thread that can be left behind.
 */
public final class Deadline {
  /** Bounds the threads that a hung file system can strand in the server. */
  private static final Semaphore READERS = new Semaphore(64);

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
  void run(Job job) throws HiveException, IOException {
    long now = System.nanoTime();
    long jobEnd = now + (end - now) * 2 / 3;
    AtomicBoolean stopped = new AtomicBoolean();
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    SessionState session = SessionState.get();
    if (cancelled || jobEnd <= now || !READERS.tryAcquire()) {
      missed = true;
      return;
    }
    PrivilegedExceptionAction<Boolean> action =
        () -> {
          SessionState.setCurrentSessionState(session);
          job.run(stopped::get);
          return true;
        };
    FutureTask<Boolean> task = new FutureTask<>(() -> user.doAs(action));
    try {
      missed |= !await(task, start(task), jobEnd);
    } finally {
      // No interrupt: it would close channels that the file system shares with other queries.
      stopped.set(true);
    }
  }

  /** A new thread inherits the query's class loader, which a pooled one would not. */
  private static CountDownLatch start(Runnable task) {
    CountDownLatch ended = new CountDownLatch(1);
    Thread reader =
        new Thread(
            () -> {
              try {
                task.run();
              } finally {
                READERS.release();
                ended.countDown();
              }
            },
            "unskew-sampler");
    reader.setDaemon(true);
    reader.start();
    return ended;
  }

  private boolean await(Future<?> task, CountDownLatch ended, long until) throws HiveException {
    try {
      while (!ended.await(Math.min(until - System.nanoTime(), POLL_NANOS), TimeUnit.NANOSECONDS)) {
        if (cancelled || System.nanoTime() - until >= 0) {
          return false;
        }
      }
      task.get();
      return true;
    } catch (ExecutionException e) {
      throw new HiveException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      cancel();
      return false;
    }
  }
}
