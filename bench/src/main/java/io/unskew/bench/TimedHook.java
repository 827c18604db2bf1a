package io.unskew.bench;

import io.unskew.hook.SkewJoinHook;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;

/** The hook, with a stopwatch around it. */
public final class TimedHook extends AbstractSemanticAnalyzerHook {
  static final AtomicLong LAST_NANOS = new AtomicLong();

  @Override
  public void postAnalyze(HiveSemanticAnalyzerHookContext context, List<Task<?>> rootTasks) {
    long start = System.nanoTime();
    new SkewJoinHook().postAnalyze(context, rootTasks);
    LAST_NANOS.set(System.nanoTime() - start);
  }
}
