package io.unskew.evidence;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.KeyIds;
import io.unskew.balance.WholeKey;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.BucketNumber;
import io.unskew.plan.PlanNode;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.ReduceSinkOperator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDescUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hive.common.util.HashCodeUtil;
import org.jspecify.annotations.Nullable;

/** Turns rows of slots into key ids by running them through one of Hive's own reduce sinks. */
public final class KeyEncoder {
  private static final int MOST_KEPT_BYTES = 1 << 20;
  private static final Object NEGATIVE_DOUBLE =
      new org.apache.hadoop.hive.serde2.io.DoubleWritable(-0.0);
  private static final Object NEGATIVE_FLOAT = new FloatWritable(-0.0f);

  private final Shuffle shuffle;
  private final int[] keySlots;
  private final ReduceSinkOperator sink;
  private final boolean hashesNullsApart;
  private final boolean endsInABucket;
  private final Map<Long, byte[]> unmatchableKeys = new ConcurrentHashMap<>();
  private final @Nullable WholeKeys wholeKeys;
  private volatile boolean keepsWholeKeys;
  private int keptBytes;
  private HiveKey emitted = new HiveKey();

  public KeyEncoder(Shuffle shuffle, ShuffleInput input, ScanProgram program, Configuration conf)
      throws HiveException {
    this.shuffle = shuffle;
    this.keySlots = program.keySlots().stream().mapToInt(Integer::intValue).toArray();
    PlanNode original = input.sinks().get(0);
    endsInABucket = BucketNumber.placeInKeyOf(original.sinkDesc()).isPresent();
    List<ExprNodeDesc> keys =
        program.keySlots().stream()
            .limit(keySlots.length - (endsInABucket ? 1L : 0))
            .map(program::column)
            .collect(toList());
    // Only a join's scan program has the columns of the key that merely order the rows.
    List<ExprNodeDesc> partitioning =
        !shuffle.isJoin()
            ? keys
            : HiveCompat.partitionColumns(original.sinkDesc()).stream()
                .map(
                    c ->
                        keys.get(
                            ExprNodeDescUtils.indexOf(
                                c, HiveCompat.keyColumns(original.sinkDesc()))))
                .collect(toList());
    sink = HiveCompat.keyOnlySink(original.operator(), keys, partitioning);
    wholeKeys = program.orderedKeySlots().isEmpty() ? null : new WholeKeys(original, program, conf);
    hashesNullsApart = HiveCompat.hashesNullsApart(original.operator());
    sink.initialize(conf, new ObjectInspector[] {Pipeline.inspector(program)});
    OutputCollector<HiveKey, BytesWritable> collector = (key, value) -> emitted = key;
    sink.setOutputCollector(collector);
  }

  /** For rows in which the columns that order them are known too. */
  public void keepWholeKeys() {
    keepsWholeKeys = true;
  }

  public Optional<List<WholeKey>> wholeKeys() {
    return Optional.ofNullable(wholeKeys).map(WholeKeys::all);
  }

  public long idOf(Object[] row) throws HiveException {
    int hash = hashOf(row);
    if (keepsWholeKeys) {
      requireNonNull(wholeKeys).add(hash, row);
    }
    int doubtful = 0;
    int doubtfulSlot = 0;
    for (int column = 0; column < keySlots.length; column++) {
      Object value = row[keySlots[column]];
      if (value == null && !shuffle.consumer().groupsNulls(column)) {
        return keep(KeyIds.thatCannotMatch(hashWithNulls(row)));
      }
      if (mayHoldZeroOrNaN(value)) {
        doubtful++;
        doubtfulSlot = keySlots[column];
      }
    }
    if (doubtful == 0) {
      return KeyIds.of(hash);
    }
    Object negative = doubtful == 1 ? negativeOfZero(row[doubtfulSlot]) : null;
    return negative == null
        ? KeyIds.thatMustStay(hash)
        : KeyIds.withTwin(hash, hashWith(negative, doubtfulSlot, row));
  }

  private int hashOf(Object[] row) throws HiveException {
    if (keySlots.length == 0) {
      return 0;
    }
    sink.process(row, 0);
    int hash = shuffle.isJoin() ? emitted.hashCode() : hashWithNulls(row);
    return endsInABucket
        ? 31 * hash + Integer.parseInt(row[keySlots[keySlots.length - 1]].toString())
        : hash;
  }

  /** Null for anything but 0.0. */
  private static @Nullable Object negativeOfZero(Object value) {
    if (value instanceof DoubleWritable) {
      return Double.compare(((DoubleWritable) value).get(), 0) == 0 ? NEGATIVE_DOUBLE : null;
    }
    return value instanceof FloatWritable && Float.compare(((FloatWritable) value).get(), 0) == 0
        ? NEGATIVE_FLOAT
        : null;
  }

  private int hashWith(Object other, int slot, Object[] row) throws HiveException {
    Object own = row[slot];
    row[slot] = other;
    sink.process(row, 0);
    row[slot] = own;
    return emitted.hashCode();
  }

  private int hashWithNulls(Object[] row) {
    return hashesNullsApart && Arrays.stream(keySlots).allMatch(slot -> row[slot] == null)
        ? HashCodeUtil.calculateBytesHashCode(emitted.getBytes(), 0, emitted.getDistKeyLength())
        : emitted.hashCode();
  }

  /** The bytes of the keys seen that cannot match, up to a megabyte of them. */
  public Map<Long, byte[]> unmatchableKeys() {
    return unmatchableKeys;
  }

  private long keep(long id) {
    if (keptBytes < MOST_KEPT_BYTES && !unmatchableKeys.containsKey(id)) {
      unmatchableKeys.put(id, Arrays.copyOf(emitted.getBytes(), emitted.getDistKeyLength()));
      keptBytes += emitted.getDistKeyLength() + 64;
    }
    return id;
  }

  static boolean mayHoldZeroOrNaN(@Nullable Object value) {
    if (value instanceof DoubleWritable) {
      return !(Math.abs(((DoubleWritable) value).get()) > 0);
    }
    if (value instanceof FloatWritable) {
      return !(Math.abs(((FloatWritable) value).get()) > 0);
    }
    return value instanceof List
        && ((List<?>) value).stream().anyMatch(KeyEncoder::mayHoldZeroOrNaN);
  }
}
