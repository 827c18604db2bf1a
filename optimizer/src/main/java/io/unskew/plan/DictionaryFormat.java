package io.unskew.plan;

import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** A file format that stores a column's distinct values once in each file. */
public enum DictionaryFormat {
  ORC,

  /** As Hive writes it by default, with no dictionary for decimals. */
  PARQUET_1,

  /** Its second version, or as Iceberg writes it. */
  PARQUET;

  private static final String PARQUET_VERSION = "parquet.writer.version";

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
    if (format.contains("Parquet")) {
      return Optional.of(
          PARQUET_1.inVersion(
              sink.getTableInfo().getProperties().getProperty(PARQUET_VERSION, "")));
    }
    return format.contains("Iceberg") ? Optional.of(PARQUET) : Optional.empty();
  }

  /** A session can choose the version as well as a table. */
  public DictionaryFormat under(Configuration conf) {
    return inVersion(conf.get(PARQUET_VERSION, ""));
  }

  private DictionaryFormat inVersion(String version) {
    return this == PARQUET_1 && version.contains("2") ? PARQUET : this;
  }

  /** Also inside an array, a map or a struct. */
  public static boolean holdsText(TypeInfo type) {
    return TEXT.matcher(type.getTypeName()).find();
  }

  /** Whether a column that counts up or down takes next to no room while it is in order. */
  public boolean storesDifferences() {
    return this == ORC;
  }

  public boolean encodes(TypeInfo type) {
    return this == ORC ? holdsText(type) : this == PARQUET || !(type instanceof DecimalTypeInfo);
  }

  /** Otherwise the values are written one by one, and cost the same in any file. */
  public boolean keeps(
      TypeInfo type, double entries, double bytesOfAnEntry, double shareOfDistinct) {
    return encodes(type)
        && (this == ORC
            ? entries <= MOST_ORC_ENTRIES || shareOfDistinct <= MOST_DISTINCT_IN_ORC
            : entries * bytesOfAnEntry <= MOST_PARQUET_BYTES);
  }
}
