package io.unskew.runtime.block;

import io.unskew.balance.Hashes;
import io.unskew.runtime.ArrivalOrder;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/** Gathers a sink's rows into one {@link RowBlock} for each partition. */
final class Packing implements OutputCollector<HiveKey, BytesWritable> {
  private static final int BYTES_OF_ALL_BLOCKS = 4 << 20;
  private static final int SMALLEST_BLOCK = 1 << 10;
  private static final int LARGEST_BLOCK = 32 << 10;

  private final OutputCollector<HiveKey, BytesWritable> shuffle;
  private final boolean wholeKeys;
  private final RowBlock[] blocks;
  private final ArrivalOrder order;
  private final HiveKey noKey = new HiveKey();
  private long rowsBeyondBlocks;

  Packing(
      int partitions,
      boolean wholeKeys,
      int taskIndex,
      OutputCollector<HiveKey, BytesWritable> shuffle) {
    this.shuffle = shuffle;
    this.wholeKeys = wholeKeys;
    this.order = new ArrivalOrder(taskIndex);
    this.blocks = new RowBlock[partitions];
    int bytes = Math.max(SMALLEST_BLOCK, Math.min(LARGEST_BLOCK, BYTES_OF_ALL_BLOCKS / partitions));
    Arrays.setAll(blocks, partition -> new RowBlock(bytes));
  }

  @Override
  public void collect(HiveKey key, BytesWritable value) throws IOException {
    int partition = Hashes.reducerOf(key.hashCode(), blocks.length);
    RowBlock block = blocks[partition];
    int keyLength = wholeKeys ? key.getLength() : key.getDistKeyLength();
    if (!block.hasRoomFor(keyLength, value)) {
      send(partition);
    }
    block.add(key.getBytes(), keyLength, value);
    rowsBeyondBlocks++;
    if (block.isOversized()) {
      send(partition);
    }
  }

  private void send(int partition) throws IOException {
    RowBlock block = blocks[partition];
    if (!block.isEmpty()) {
      HiveKey address = order.number(noKey);
      address.setHashCode(partition);
      shuffle.collect(address, block.bytes());
      block.clear();
      rowsBeyondBlocks--;
    }
  }

  /** Returns what Tez's count of records lacks to be one of rows. */
  long sendAll() throws IOException {
    for (int partition = 0; partition < blocks.length; partition++) {
      send(partition);
    }
    return rowsBeyondBlocks;
  }
}
