package io.unskew.embedded;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Tez's local mode leaves two threads behind for every task, which over thousands slows the JVM.
 */
final class IdleTaskThreads {
  private IdleTaskThreads() {}

  /** Lets the calling thread group's task threads end once they are idle. */
  static void release() {
    Thread[] threads = new Thread[Thread.activeCount()];
    Arrays.stream(threads, 0, Thread.enumerate(threads))
        .filter(thread -> thread.getName().matches("TezChild|TaskHeartbeatThread"))
        .flatMap(
            thread -> field(thread, "target").flatMap(worker -> field(worker, "this$0")).stream())
        .map(ThreadPoolExecutor.class::cast)
        .forEach(
            pool -> {
              pool.setKeepAliveTime(1, TimeUnit.SECONDS);
              pool.allowCoreThreadTimeOut(true);
            });
  }

  /** Empty on a JDK that lays threads out otherwise; they are then merely left. */
  private static Optional<Object> field(Object owner, String name) {
    try {
      Field field = owner.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return Optional.ofNullable(field.get(owner));
    } catch (ReflectiveOperationException e) {
      return Optional.empty();
    }
  }
}
