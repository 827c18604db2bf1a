package io.unskew.exec.rows;

import io.unskew.balance.Hashes;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hive.common.util.HashCodeUtil;
import org.jspecify.annotations.Nullable;

/** A map from serialized keys, in which a lookup allocates nothing. */
public final class KeyTable<V> {
  private final Map<HiveKey, V> entries = new HashMap<>();
  private final HiveKey probe = new HiveKey();
  private @Nullable V lastFound;

  public @Nullable V get(byte[] key, int length) {
    if (lastFound == null || !same(probe.getBytes(), probe.getLength(), key, length)) {
      probe.set(key, 0, length);
      probe.setHashCode(hashOf(key, length));
      lastFound = entries.get(probe);
    }
    return lastFound;
  }

  /** Keeps {@code key}, which must not change afterwards. */
  public void put(byte[] key, V value) {
    entries.put(new HiveKey(key, hashOf(key, key.length)), value);
    lastFound = null;
  }

  public static boolean same(byte[] one, int oneLength, byte[] other, int otherLength) {
    return oneLength == otherLength
        && WritableComparator.compareBytes(one, 0, oneLength, other, 0, otherLength) == 0;
  }

  public static boolean startsWith(BytesWritable key, byte[] prefix) {
    return key.getLength() >= prefix.length
        && same(key.getBytes(), prefix.length, prefix, prefix.length);
  }

  /** Mixed, since a reducer's keys may have Murmur hashes that end alike. */
  public static int hashOf(byte[] key, int length) {
    return Hashes.mix(HashCodeUtil.murmurHash(key, 0, length));
  }
}
