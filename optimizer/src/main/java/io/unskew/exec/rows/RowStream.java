package io.unskew.exec.rows;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableUtils;

/**
 * The format of serialized rows in a file. Each has a tag, whose meaning is up to the file's owner.
 */
public final class RowStream {
  /** The most that a row takes beside its key and value. */
  public static final int MOST_HEADER_BYTES = 18;

  public final HiveKey key = new HiveKey();
  public final BytesWritable value = new BytesWritable();
  private long tag;

  public static void write(DataOutput out, BytesWritable key, BytesWritable value, long tag)
      throws IOException {
    out.writeBoolean(true);
    WritableUtils.writeVLong(out, tag);
    key.write(out);
    value.write(out);
  }

  /** A file that was cut short lacks this mark, so reading it fails instead of losing rows. */
  public static void end(DataOutput out) throws IOException {
    out.writeBoolean(false);
  }

  /** Reads a row into {@link #key} and {@link #value}; false at the end. */
  public boolean next(DataInput in) throws IOException {
    if (!in.readBoolean()) {
      return false;
    }
    tag = WritableUtils.readVLong(in);
    key.readFields(in);
    value.readFields(in);
    return true;
  }

  public long tag() {
    return tag;
  }
}
