package io.unskew.runtime.join;

import io.unskew.balance.Hashes;
import io.unskew.runtime.KeyTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.jspecify.annotations.Nullable;

/** One way to gather a sink's rows into {@link RowBlock}s. */
abstract class Packing implements OutputCollector<HiveKey, BytesWritable> {
  private static final int BYTES_OF_ALL_BLOCKS = 4 << 20;
  private static final int SMALLEST_BLOCK = 1 << 10;
  private static final int LARGEST_BLOCK = 32 << 10;

  private final OutputCollector<HiveKey, BytesWritable> shuffle;
  private final List<Parcel> parcels = new ArrayList<>();
  private long rowsBeyondBlocks;

  private Packing(OutputCollector<HiveKey, BytesWritable> shuffle) {
    this.shuffle = shuffle;
  }

  /** A block, and the key under which it is sent. That key's hash picks the reducer. */
  static final class Parcel {
    final HiveKey address;
    final RowBlock block;

    Parcel(HiveKey address, int bytes) {
      this.address = address;
      this.block = new RowBlock(bytes);
    }
  }

  final Parcel newParcel(byte[] key, int hash, int atMost) {
    int bytes = Math.max(SMALLEST_BLOCK, Math.min(LARGEST_BLOCK, BYTES_OF_ALL_BLOCKS / atMost));
    Parcel parcel = new Parcel(new HiveKey(key, hash), bytes);
    parcels.add(parcel);
    return parcel;
  }

  final void add(Parcel parcel, HiveKey key, int keyLength, BytesWritable value)
      throws IOException {
    if (!parcel.block.hasRoomFor(keyLength, value)) {
      send(parcel);
    }
    parcel.block.add(key.getBytes(), keyLength, value);
    rowsBeyondBlocks++;
    if (parcel.block.isOversized()) {
      send(parcel);
    }
  }

  final void send(Parcel parcel) throws IOException {
    if (!parcel.block.isEmpty()) {
      shuffle.collect(parcel.address, parcel.block.bytes());
      parcel.block.clear();
      rowsBeyondBlocks--;
    }
  }

  /** Returns what Tez's count of records lacks to be one of rows. */
  final long sendAll() throws IOException {
    for (Parcel parcel : parcels) {
      send(parcel);
    }
    return rowsBeyondBlocks;
  }

  /** One block for each reducer. All have the same key, so there is nothing to sort. */
  static final class InAnyOrder extends Packing {
    private final Parcel[] byReducer;

    InAnyOrder(int reducers, OutputCollector<HiveKey, BytesWritable> shuffle) {
      super(shuffle);
      byReducer = new Parcel[reducers];
      Arrays.setAll(byReducer, reducer -> newParcel(new byte[1], reducer, reducers));
    }

    @Override
    public void collect(HiveKey key, BytesWritable value) throws IOException {
      add(
          byReducer[Hashes.reducerOf(key.hashCode(), byReducer.length)],
          key,
          key.getDistKeyLength(),
          value);
    }
  }

  /** One block for each salted key. Other rows go alone, and Tez sorts them all by their keys. */
  static final class InKeyOrder extends Packing {
    private static final int MOST_KEYS = 256;

    private final int reducers;
    private final KeyTable<Parcel> byKey = new KeyTable<>();
    private final Parcel single = newParcel(new byte[0], 0, MOST_KEYS);
    private int keys;

    InKeyOrder(int reducers, OutputCollector<HiveKey, BytesWritable> shuffle) {
      super(shuffle);
      this.reducers = reducers;
    }

    @Override
    public void collect(HiveKey key, BytesWritable value) throws IOException {
      int hash = key.hashCode();
      // A salt puts the reducer's number in the hash's place.
      Parcel ofKey = hash >= 0 && hash < reducers ? parcelOf(key) : null;
      if (ofKey == null) {
        single.address.set(key.getBytes(), 0, key.getDistKeyLength());
        single.address.setHashCode(hash);
        add(single, key, 0, value);
        send(single);
        return;
      }
      if (ofKey.address.hashCode() != hash || !ofKey.block.hasRoomFor(0, value)) {
        send(ofKey);
      }
      boolean first = ofKey.block.isEmpty();
      if (first) {
        // With all that follows the key, since a salt may have numbered the rows to keep their
        // order.
        ofKey.address.set(key);
        ofKey.address.setHashCode(hash);
      }
      add(ofKey, key, first ? key.getDistKeyLength() : 0, value);
    }

    private @Nullable Parcel parcelOf(HiveKey key) {
      Parcel parcel = byKey.get(key.getBytes(), key.getDistKeyLength());
      if (parcel == null && keys < MOST_KEYS) {
        byte[] bytes = Arrays.copyOf(key.getBytes(), key.getDistKeyLength());
        parcel = newParcel(new byte[0], key.hashCode(), MOST_KEYS);
        byKey.put(bytes, parcel);
        keys++;
      }
      return parcel;
    }
  }
}
