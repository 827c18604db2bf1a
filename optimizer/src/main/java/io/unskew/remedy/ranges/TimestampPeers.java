package io.unskew.remedy.ranges;

import io.unskew.exec.rows.KeyFormat;
import java.time.Instant;
import java.util.Arrays;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * Hive 4's vectorized window compares timestamps as doubles, so it takes those that are a few
 * hundred nanoseconds apart for ties. A range must not begin among them.
 */
final class TimestampPeers {
  private static final int BYTES = TimestampWritableV2.BINARY_SORTABLE_LENGTH;

  private TimestampPeers() {}

  /**
   * The least serialized key that may tie with this one. It ends with the first timestamp from
   * {@code firstColumn} on.
   */
  static byte[] firstOf(byte[] key, KeyFormat format, int firstColumn) {
    for (int column = firstColumn; column < format.types.length; column++) {
      int end = format.lengthOfPrefix(key, column + 1);
      boolean isNull = end - format.lengthOfPrefix(key, column) < BYTES;
      if (format.types[column].equals(TypeInfoFactory.timestampTypeInfo) && !isNull) {
        byte[] first = Arrays.copyOf(key, end);
        boolean descending = format.isDescending(column);
        TimestampWritableV2 time = new TimestampWritableV2();
        time.setBinarySortable(inverted(descending, Arrays.copyOfRange(key, end - BYTES, end)), 0);
        time.set(lastPeer(time.getTimestamp(), descending ? 1 : -1));
        System.arraycopy(
            inverted(descending, time.getBinarySortable()), 0, first, end - BYTES, BYTES);
        return first;
      }
    }
    return key;
  }

  private static Timestamp lastPeer(Timestamp start, int direction) {
    Instant peer = Instant.ofEpochSecond(start.toEpochSecond(), start.getNanos());
    double value = asADouble(peer);
    while (asADouble(peer.plusNanos(direction)) == value) {
      peer = peer.plusNanos(direction);
    }
    return Timestamp.ofEpochSecond(peer.getEpochSecond(), peer.getNano());
  }

  private static double asADouble(Instant time) {
    TimestampColumnVector vector = new TimestampColumnVector(1);
    vector.set(0, java.sql.Timestamp.from(time));
    return vector.getDouble(0);
  }

  private static byte[] inverted(boolean inverts, byte[] bytes) {
    for (int i = 0; inverts && i < bytes.length; i++) {
      bytes[i] = (byte) ~bytes[i];
    }
    return bytes;
  }
}
