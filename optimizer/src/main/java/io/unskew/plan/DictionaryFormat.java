package io.unskew.plan;

import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** A file format that stores a column's distinct values once in each file. */
public enum DictionaryFormat {
  ORC,
  PARQUET;

  private static final Pattern TEXT = Pattern.compile("\\b(string|varchar|char)\\b");

  /** ORC gives up a dictionary if four fifths of its first 10,000 values are distinct. */
  private static final double MOST_DISTINCT_IN_ORC = 0.8;

  /** So many values, all as frequent as each other, just stay below that. */
  private static final int MOST_ORC_ENTRIES = 22_000;

  private static final int MOST_PARQUET_BYTES = 1 << 20;

  static Optional<DictionaryFormat> of(FileSinkDesc sink) {
    String format = String.valueOf(sink.getTableInfo().getInputFileFormatClass());
    if (format.contains("Orc")) {
      return Optional.of(ORC);
    }
    return format.matches(".*(Parquet|Iceberg).*") ? Optional.of(PARQUET) : Optional.empty();
  }

  /** Also inside an array, a map or a struct. */
  public static boolean holdsText(TypeInfo type) {
    return TEXT.matcher(type.getTypeName()).find();
  }

  public boolean encodes(boolean isText) {
    return this == PARQUET || isText;
  }

  /** Otherwise the values are written one by one, and cost the same in any file. */
  public boolean keeps(
      boolean isText, double entries, double bytesOfAnEntry, double shareOfDistinct) {
    return encodes(isText)
        && (this == ORC
            ? entries <= MOST_ORC_ENTRIES || shareOfDistinct <= MOST_DISTINCT_IN_ORC
            : entries * bytesOfAnEntry <= MOST_PARQUET_BYTES);
  }
}
