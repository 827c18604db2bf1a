package io.unskew.it;

import io.unskew.exec.SinkStage;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;

/** The task of a {@link SinkStage} that runs without Hive or Tez. */
public record InMemoryTask(int taskIndex, Operator<?> branch, Map<String, Long> counters)
    implements SinkStage.Context {
  public InMemoryTask(int taskIndex, Operator<?> branch) {
    this(taskIndex, branch, new HashMap<>());
  }

  @Override
  public Configuration settings() {
    return new Configuration(false);
  }

  @Override
  public String destination() {
    return "Reducer 2";
  }

  @Override
  public void count(String counter, long rows) {
    counters.merge(counter, rows, Long::sum);
  }

  @Override
  public void countShuffledRow() {}

  @Override
  public void checkInputEnded() {}
}
