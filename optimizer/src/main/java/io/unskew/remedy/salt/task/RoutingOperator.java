package io.unskew.remedy.salt.task;

import static java.util.Objects.requireNonNull;

import io.unskew.exec.SinkTap;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.jspecify.annotations.Nullable;

/** The salted reduce sink and the dimension replication: a {@link Router} on a sink. */
public final class RoutingOperator extends SinkTap<RoutingStage> {
  private static final long serialVersionUID = 1L;

  private transient @Nullable Router router;

  RoutingOperator() {}

  public RoutingOperator(Operator<?> sink, RoutingStage routing) {
    super(routing instanceof RoutingStage.Salted ? "SALT" : "COPY", sink, routing);
  }

  @Override
  protected OutputCollector<HiveKey, BytesWritable> wrap(
      OutputCollector<HiveKey, BytesWritable> shuffle) {
    router = new Router(conf, taskIndex(getConfiguration()), shuffle);
    return router;
  }

  @Override
  protected void sendTheRest() {
    count("ROWS_SPREAD", requireNonNull(router).rowsSpread());
    count("ROWS_COPIED", requireNonNull(router).rowsCopied());
  }

  @Override
  protected int[] hashesToRehearse() {
    return Arrays.stream(conf.routes).mapToInt(route -> route.hash).toArray();
  }
}
