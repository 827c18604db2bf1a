package io.unskew.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Collects the garbage again and again while something runs, to see what it holds on to. */
final class LiveHeap {
  private LiveHeap() {}

  /** The megabytes between the emptiest and the fullest heap, of those seen {@code when}. */
  static double rangeDuring(Runnable action, Duration gap, BooleanSupplier when) {
    List<Long> live = new CopyOnWriteArrayList<>();
    ScheduledExecutorService watcher = Executors.newSingleThreadScheduledExecutor();
    Future<?> watching =
        watcher.scheduleWithFixedDelay(
            () -> {
              if (when.getAsBoolean()) {
                live.add(afterACollection());
              }
            },
            0,
            gap.toMillis(),
            TimeUnit.MILLISECONDS);
    try {
      action.run();
    } finally {
      watching.cancel(false);
      watcher.shutdown();
    }
    LongSummaryStatistics range = live.stream().mapToLong(Long::longValue).summaryStatistics();
    return live.size() < 2 ? Double.NaN : (range.getMax() - range.getMin()) / 1e6;
  }

  private static long afterACollection() {
    System.gc();
    // A full collection leaves all that lives in the old generation, the one pool with a threshold.
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
        .mapToLong(pool -> pool.getUsage().getUsed())
        .sum();
  }
}
