package io.unskew.runtime.route;

import static java.util.Objects.requireNonNull;

import io.unskew.runtime.InputEnd;
import io.unskew.runtime.SinkTap;
import io.unskew.runtime.TezTaskIo;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.jspecify.annotations.Nullable;

/** The salted reduce sink and the dimension replication: a {@link Router} on a sink. */
public final class RoutingOperator extends SinkTap<RoutingDesc> {
  private static final long serialVersionUID = 1L;

  private transient @Nullable Router router;
  private transient @Nullable FirstVersion firstVersion;

  private transient @Nullable InputEnd inputEnd;

  RoutingOperator() {}

  public RoutingOperator(Operator<?> sink, RoutingDesc routing) {
    super(routing instanceof RoutingDesc.Salted ? "SALT" : "COPY", sink, routing);
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    inputEnd = conf.firstVersionFolder == null ? null : InputEnd.watch();
  }

  @Override
  protected OutputCollector<HiveKey, BytesWritable> wrap(
      OutputCollector<HiveKey, BytesWritable> shuffle) throws IOException {
    router = new Router(conf, taskIndex(getConfiguration()), shuffle);
    if (conf.firstVersionFolder == null) {
      return router;
    }
    int[] copied =
        Arrays.stream(conf.routes)
            .filter(route -> route.copies() > 1)
            .mapToInt(route -> route.hash)
            .toArray();
    firstVersion =
        new FirstVersion(new Path(conf.firstVersionFolder), getConfiguration(), copied, router);
    return firstVersion;
  }

  @Override
  protected void closeOp(boolean abort) throws HiveException {
    FirstVersion held = firstVersion;
    firstVersion = null;
    try {
      if (held != null && abort) {
        held.abandon();
      } else if (held != null && !requireNonNull(inputEnd).isReached()) {
        held.abandon();
        throw new HiveException("The task ended before its input did, so its rows are not kept");
      } else if (held != null) {
        held.sendAs(taskName());
      }
    } catch (IOException e) {
      throw new HiveException(e);
    }
    if (router != null) {
      count("ROWS_SPREAD", router.rowsSpread());
      count("ROWS_COPIED", router.rowsCopied());
    }
  }

  /** A rehearsal's rows must not become the first version. */
  @Override
  protected void processMadeUpRows() throws IOException {
    conf.firstVersionFolder = null;
    super.processMadeUpRows();
  }

  @Override
  protected int[] hashesToRehearse() {
    return Arrays.stream(conf.routes).mapToInt(route -> route.hash).toArray();
  }

  /** An application master that starts afresh may cut the input into another number of tasks. */
  private String taskName() {
    return taskIndex(getConfiguration()) + "-of-" + TezTaskIo.task().getVertexParallelism();
  }
}
