package io.unskew.remedy.split.task;

import io.unskew.balance.Hashes;
import io.unskew.exec.rows.HashIndex;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * Divides each of Hive's partitions into lanes, by the key's hash. A key that is known to be hot
 * has a lane to itself.
 */
public final class Lanes implements Serializable {
  private static final long serialVersionUID = 1L;

  public final int partitions;
  public final int ofAPartition;
  private final int[] hotHashes;
  private final int[] hotLanes;
  private final int reserved;

  public Lanes(int partitions, int wanted, int[] hotHashes) {
    this.partitions = partitions;
    this.hotHashes = hotHashes;
    int[] taken = new int[partitions];
    this.hotLanes =
        Arrays.stream(hotHashes).map(hash -> taken[Hashes.reducerOf(hash, partitions)]++).toArray();
    this.reserved = Arrays.stream(taken).max().orElse(0);
    this.ofAPartition = Math.max(wanted, reserved + 1);
  }

  public int count() {
    return partitions * ofAPartition;
  }

  /** From a key's hash to its lane among all. */
  IntUnaryOperator chooser() {
    if (ofAPartition == 1) {
      return hash -> Hashes.reducerOf(hash, partitions);
    }
    HashIndex hot = new HashIndex(hotHashes);
    return hash -> {
      int found = hot.indexOf(hash);
      return Hashes.reducerOf(hash, partitions) * ofAPartition
          + (found == HashIndex.ABSENT
              ? reserved
                  + Hashes.reducerOf(Hashes.mix(hash & Integer.MAX_VALUE), ofAPartition - reserved)
              : hotLanes[found]);
    };
  }
}
