package io.unskew.evidence;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.WholeKey;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.PlanNode;
import io.unskew.plan.ScanProgram;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.ReduceSinkOperator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/**
 * Keeps the whole keys of evenly spaced rows of a sample, from which a window's partition or a
 * sorted file can be cut into ranges.
 */
public final class WholeKeys {
  public static final int MOST_BYTES = 3 << 20;

  private final List<Integer> slots;
  private final ReduceSinkOperator sink;
  private List<WholeKey> kept = new ArrayList<>();
  private long bytes;
  private long rows;
  private long step = 1;
  private int hash;
  private boolean mayBeginARange;

  WholeKeys(PlanNode original, ScanProgram program, Configuration conf) throws HiveException {
    slots = program.orderedKeySlots();
    sink =
        HiveCompat.keyOnlySink(
            original.operator(),
            slots.stream().map(program::column).collect(toList()),
            emptyList());
    sink.initialize(conf, new ObjectInspector[] {Pipeline.inspector(program)});
    OutputCollector<HiveKey, BytesWritable> collector =
        (key, value) -> keep(new WholeKey(hash, key.copyBytes(), mayBeginARange));
    sink.setOutputCollector(collector);
  }

  synchronized void add(int ofThePartition, Object[] row) throws HiveException {
    if (rows++ % step == 0) {
      hash = ofThePartition;
      mayBeginARange = slots.stream().noneMatch(slot -> KeyEncoder.mayHoldZeroOrNaN(row[slot]));
      sink.process(row, 0);
    }
  }

  private void keep(WholeKey key) {
    kept.add(key);
    bytes += key.heapBytes();
    while (bytes > MOST_BYTES) {
      kept = IntStream.range(0, kept.size() / 2).mapToObj(i -> kept.get(2 * i)).collect(toList());
      bytes = kept.stream().mapToLong(WholeKey::heapBytes).sum();
      step *= 2;
    }
  }

  synchronized List<WholeKey> all() {
    return new ArrayList<>(kept);
  }
}
