package io.unskew.remedy.salt.task;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinaryUtils;
import org.apache.hadoop.io.BytesWritable;

/**
 * Puts a mark in front of each value, which the join reads as one more column. It is NULL unless
 * the row is one of several copies. LazyBinary keeps the NULL bits of eight columns in a byte, so
 * the mark comes with seven empty ones.
 */
public final class CopyMarks {
  public static final String COLUMN = "unskew_copy";

  private static final int MOST_BYTES = 10;

  private final BytesWritable marked = new BytesWritable();

  /** Describes the marked values. */
  public static TableDesc describe(TableDesc plain) {
    TableDesc marked = (TableDesc) plain.clone();
    prepend(
        marked,
        "columns",
        COLUMN + IntStream.range(1, Byte.SIZE).mapToObj(i -> "," + COLUMN + i).collect(joining()));
    prepend(marked, "columns.types", String.join(",", Collections.nCopies(Byte.SIZE, "bigint")));
    return marked;
  }

  private static void prepend(TableDesc table, String property, String more) {
    String present = table.getProperties().getProperty(property, "");
    table.getProperties().setProperty(property, present.isEmpty() ? more : more + "," + present);
  }

  public static int copiesIn(long mark) {
    return (int) mark;
  }

  /**
   * Valid until the next call. Equal rows that went to different groups of reducers get different
   * marks.
   */
  BytesWritable mark(BytesWritable value, int group, int copies) {
    marked.setSize(MOST_BYTES + value.getLength());
    byte[] bytes = marked.getBytes();
    bytes[0] = (byte) (copies > 1 ? 1 : 0);
    int start =
        1
            + (copies > 1
                ? LazyBinaryUtils.writeVLongToByteArray(
                    bytes, 1, (long) group << Integer.SIZE | copies)
                : 0);
    System.arraycopy(value.getBytes(), 0, bytes, start, value.getLength());
    marked.setSize(start + value.getLength());
    return marked;
  }
}
