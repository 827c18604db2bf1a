package io.unskew.exec.blocksort;

import io.unskew.balance.Hashes;
import io.unskew.exec.SinkStage;
import io.unskew.exec.TezTaskIo;
import io.unskew.exec.rows.ArrivalOrder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/** Gathers a sink's rows into one {@link RowBlock} for each partition. */
final class Packing implements SinkStage.Run, ArrivalOrder.Keeper {
  /**
   * After a spill, Tez's sorter multiplies the mean size of its records by 2^20. From 2 KB on that
   * overflows, and a task with a sort buffer under 16 MB fails.
   */
  private static final int RECORD_BYTES = 1950;

  private final OutputCollector<HiveKey, BytesWritable> shuffle;
  private final boolean wholeKeys;
  private final RowBlock[] blocks;
  private final ArrivalOrder order;
  private final HiveKey[] lanes;
  private final BytesWritable piece = new BytesWritable();
  private long rowsBeyondBlocks;

  Packing(
      int partitions,
      boolean wholeKeys,
      int taskIndex,
      OutputCollector<HiveKey, BytesWritable> shuffle) {
    this.shuffle = shuffle;
    this.wholeKeys = wholeKeys;
    this.order = new ArrivalOrder(taskIndex);
    this.lanes = new HiveKey[partitions];
    Arrays.setAll(
        lanes,
        partition ->
            new HiveKey(ByteBuffer.allocate(Integer.BYTES).putInt(partition).array(), partition));
    this.blocks = new RowBlock[partitions];
    Arrays.setAll(blocks, partition -> new RowBlock(RECORD_BYTES));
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

  /**
   * A wider row goes in pieces, whose numbers keep them together. A task may read two partitions,
   * each from another attempt of this one, which used the same numbers. So the partition comes
   * first in the key.
   */
  private void send(int partition) throws IOException {
    BytesWritable block = blocks[partition].bytes();
    for (int start = 0; start < block.getLength(); start += RECORD_BYTES) {
      piece.set(block.getBytes(), start, Math.min(RECORD_BYTES, block.getLength() - start));
      HiveKey address = order.number(lanes[partition]);
      address.setHashCode(partition);
      shuffle.collect(address, piece);
      rowsBeyondBlocks--;
    }
    blocks[partition].clear();
  }

  /** Returns what Tez's count of records lacks to be one of rows. */
  long sendAll() throws IOException {
    for (int partition = 0; partition < blocks.length; partition++) {
      send(partition);
    }
    return rowsBeyondBlocks;
  }

  @Override
  public void finish() throws IOException {
    TezTaskIo.addToRowsSent(sendAll());
  }
}
