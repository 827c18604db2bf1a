package io.unskew.evidence.sample;

import static java.util.stream.Collectors.toList;

import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * One job of reading files: whether it is to go on, and its way to the server's heap and threads.
 */
final class Reading {
  /**
   * Keys and looked-up tables are claimed at once, before any file, and from a quota of their own.
   * So no job waits for a kind of heap of which it holds some.
   */
  private static final Quota KEPT_BYTES = new Quota(128_000_000);

  private static final Quota OPEN_BYTES = new Quota(128_000_000);
  private static final int MOST_MEGABYTES_OF_A_FILE = 56;

  /** On an object store, reading is mostly waiting for each call's answer. */
  static final int THREADS = 16;

  final Source source;
  private final long end;
  private final AtomicInteger waitingForHeap = new AtomicInteger();
  private final AtomicInteger openFiles = new AtomicInteger();
  private Optional<ReaderThread> thread = Optional.empty();
  private volatile boolean crowdedOut;
  private volatile boolean stopped;

  /** What is done for each of some files or folders. */
  interface Task {
    void run(int index) throws HiveException, IOException;
  }

  /** {@code end} is by {@link System#nanoTime}. */
  Reading(Source source, long end) {
    this.source = source;
    this.end = end;
  }

  void start(ReaderThread.Work work) throws IOException {
    thread = ReaderThread.start(source, work);
    crowdedOut = !thread.isPresent();
  }

  Optional<ReaderThread> thread() {
    return thread;
  }

  long nanosLeft() {
    return end - System.nanoTime();
  }

  /** No interrupt: it would close channels that the file system shares with other queries. */
  void stop() {
    stopped = true;
  }

  boolean isStopped() {
    return stopped;
  }

  void stopIfAsked() throws NoSample {
    if (stopped) {
      throw NoSample.late();
    }
  }

  /** For a job that has nothing to show at its end. */
  NoSample whyUnfinished() {
    if (crowdedOut) {
      return new NoSample(Refusal.SERVER_OUT_OF_THREADS);
    }
    return waitingForHeap.get() > 0 && openFiles.get() == 0
        ? new NoSample(Refusal.SERVER_OUT_OF_HEAP)
        : NoSample.late();
  }

  /**
   * Runs a task for each index below {@code count}, side by side, until one fails. The order is
   * fixed but scattered, so that a part is still a fair sample.
   */
  void forEach(int count, Task task) throws HiveException, IOException {
    List<Integer> order = IntStream.range(0, count).boxed().collect(toList());
    Collections.shuffle(order, new Random(0));
    AtomicInteger next = new AtomicInteger();
    ReaderThread.runOn(
        source,
        Math.min(THREADS, count),
        () -> {
          try {
            for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
              stopIfAsked();
              task.run(order.get(i));
            }
          } finally {
            next.set(count);
          }
        });
  }

  /** Waits for the heap that keys and looked-up tables will take. */
  Quota.Claim keep(long bytes) throws NoSample {
    return await(KEPT_BYTES, bytes);
  }

  private Quota.Claim await(Quota quota, long bytes) throws NoSample {
    waitingForHeap.incrementAndGet();
    try {
      // A wait that fails stays counted, as the reason why the job is unfinished.
      Quota.Claim claim = quota.claim(source, bytes, this::isStopped).orElseThrow(NoSample::late);
      waitingForHeap.decrementAndGet();
      return claim;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw NoSample.late();
    }
  }

  /** The heap of one open file or listing. */
  final class OpenHeap implements AutoCloseable {
    private Optional<Quota.Claim> claim = Optional.empty();
    private long claimed;

    /** Waits until it may take so much in all. */
    void growTo(long bytes) throws NoSample {
      if (bytes > MOST_MEGABYTES_OF_A_FILE * 1_000_000L) {
        throw new NoSample(Refusal.TOO_WIDE);
      }
      if (bytes > claimed) {
        // Files that each held a part while they waited for more would wait for ever.
        close();
        claim = Optional.of(await(OPEN_BYTES, bytes));
        claimed = bytes;
        openFiles.incrementAndGet();
      }
    }

    @Override
    public void close() {
      if (claim.isPresent()) {
        claim.get().release();
        openFiles.decrementAndGet();
      }
      claim = Optional.empty();
      claimed = 0;
    }
  }
}
