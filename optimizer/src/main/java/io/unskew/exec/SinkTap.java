package io.unskew.exec;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.ReduceSinkOperator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;

/**
 * Stands in front of a reduce sink and wraps its collector, where it sees each serialized row.
 *
 * <p>By default it hands rows and batches on unread, so it suits row-mode and vectorized sinks
 * alike. It poses as the sink, because both engines give the collector to the first sink that they
 * meet.
 */
public abstract class SinkTap<D extends ExplainedDesc> extends AddedOperator<D> {
  private static final long serialVersionUID = 1L;

  private transient boolean tapped;

  protected SinkTap() {}

  protected SinkTap(String kind, Operator<?> sink, D desc) {
    super(kind, sink, desc);
  }

  /** The collector that the sink gets instead of {@code shuffle}. */
  protected abstract OutputCollector<HiveKey, BytesWritable> wrap(
      OutputCollector<HiveKey, BytesWritable> shuffle) throws IOException;

  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // Hive's signature is raw.
  public final void setOutputCollector(OutputCollector shuffle) {
    try {
      getChildOperators().get(0).setOutputCollector(wrap(shuffle));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    tapped = true;
  }

  @Override
  public final void process(Object row, int tag) throws HiveException {
    if (!tapped) {
      // Going on would reroute one side of the join only, and silently lose rows.
      throw new HiveException(
          "Unskew: this Hive did not connect " + getOperatorId() + " to its output");
    }
    handOn(row, childOperatorsArray[0]);
  }

  protected void handOn(Object rows, Operator<?> sink) throws HiveException {
    sink.process(rows, 0);
  }

  /** The taps below may send rows as they close, so this one's last rows leave after that. */
  @Override
  public final void close(boolean abort) throws HiveException {
    Reporter counters = reporter;
    super.close(abort);
    // Hive has let go of it.
    reporter = counters;
    boolean open = tapped;
    tapped = false;
    try {
      if (open && !abort) {
        sendTheRest();
      }
    } catch (IOException e) {
      throw new HiveException(e);
    } finally {
      reporter = null;
      letGo();
    }
  }

  /** Comes after the sink's last row. */
  protected void sendTheRest() throws HiveException, IOException {}

  /** A container keeps its operators for its next task. */
  protected void letGo() {}

  @Override
  public final String getName() {
    return ReduceSinkOperator.getOperatorName();
  }

  @Override
  public final boolean getIsReduceSink() {
    return true;
  }

  @Override
  public final String getReduceOutputName() {
    return getChildOperators().get(0).getReduceOutputName();
  }

  @Override
  protected void processMadeUpRows() throws IOException {
    OutputCollector<HiveKey, BytesWritable> collector = wrap((key, value) -> {});
    for (int hash : hashesToRehearse()) {
      HiveKey key = new HiveKey(keyToRehearse(), hash);
      key.setDistKeyLength(key.getLength());
      collector.collect(key, new BytesWritable());
    }
  }

  protected byte[] keyToRehearse() {
    return new byte[1];
  }

  protected int[] hashesToRehearse() {
    return new int[0];
  }
}
