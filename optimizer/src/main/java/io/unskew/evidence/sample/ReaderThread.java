package io.unskew.evidence.sample;

import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.security.UserGroupInformation;

/** A thread that reads files as the calling user, and can be left behind if they hang. */
final class ReaderThread {
  private static final int MOST_THREADS = 512;

  /** Bounds the threads that a hung file system can strand in the server. */
  private static final Quota PLACES = new Quota(MOST_THREADS);

  private final FutureTask<Boolean> task;
  private final CountDownLatch ended = new CountDownLatch(1);

  interface Work {
    void run() throws HiveException, IOException;
  }

  private ReaderThread(Work work, UserGroupInformation user) {
    SessionState session = SessionState.get();
    PrivilegedExceptionAction<Boolean> action =
        () -> {
          SessionState.setCurrentSessionState(session);
          work.run();
          return true;
        };
    task = new FutureTask<>(() -> user.doAs(action));
  }

  /** Empty if the server has too many. A new thread inherits the query's class loader. */
  static Optional<ReaderThread> start(Source source, Work work) throws IOException {
    return start(source, 0, work);
  }

  private static Optional<ReaderThread> start(Source source, int spare, Work work)
      throws IOException {
    ReaderThread reader = new ReaderThread(work, UserGroupInformation.getCurrentUser());
    Optional<Quota.Claim> place = PLACES.tryClaim(source, 1, spare);
    if (!place.isPresent()) {
      return Optional.empty();
    }
    Thread thread = new Thread(() -> reader.run(place.get()), "unskew-sampler");
    thread.setDaemon(true);
    try {
      thread.start();
    } catch (OutOfMemoryError noNativeThread) {
      place.get().release();
      return Optional.empty();
    }
    return Optional.of(reader);
  }

  /** Runs {@code work} here and on further threads, which never take another query's only one. */
  static void runOn(Source source, int threads, Work work) throws HiveException, IOException {
    List<ReaderThread> helpers = new ArrayList<>();
    for (int i = 1; i < threads; i++) {
      start(source, MOST_THREADS / 4, work).ifPresent(helpers::add);
    }
    try {
      try {
        work.run();
      } finally {
        for (ReaderThread helper : helpers) {
          helper.ended.await();
        }
      }
      for (ReaderThread helper : helpers) {
        helper.rethrowFailure();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new HiveException(e);
    }
  }

  private void run(Quota.Claim place) {
    try {
      task.run();
    } finally {
      place.release();
      ended.countDown();
    }
  }

  boolean endsWithin(long nanos) throws InterruptedException {
    return ended.await(nanos, TimeUnit.NANOSECONDS);
  }

  /** For a thread that has ended. */
  void rethrowFailure() throws HiveException, NoSample {
    try {
      task.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new HiveException(e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof NoSample) {
        throw (NoSample) e.getCause();
      }
      throw new HiveException(e.getCause());
    }
  }
}
