package io.unskew.exec.stitch;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat;
import org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat;
import org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat;
import org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.mapred.SequenceFileOutputFormat;

/** The formats whose files can be put together as they are. */
public enum StitchFormat {
  ORC(OrcFiles::stitch),
  PARQUET(ParquetFiles::stitch),
  TEXT(FlatFiles::stitchText),
  SEQUENCE(FlatFiles::stitchRecords);

  /** A header would stand in the middle, and an encrypted column's key belongs to one file. */
  private static final Pattern IN_THE_WAY =
      Pattern.compile(
          "skip\\.(header|footer)\\.line\\.count|orc\\.encrypt|parquet\\.(crypto|encryption)\\..*");

  interface Appender {
    /** Writes the rows of the parts, in their order, to a new file. */
    void stitch(List<Path> parts, Path whole, Configuration conf) throws IOException;
  }

  @SuppressWarnings("ImmutableEnumChecker") // It has no state.
  final Appender appender;

  StitchFormat(Appender appender) {
    this.appender = appender;
  }

  public static Optional<StitchFormat> of(FileSinkDesc sink, Configuration conf) {
    if (sink.getTableInfo().getProperties().stringPropertyNames().stream()
            .anyMatch(name -> IN_THE_WAY.matcher(name).matches())
        || Stream.of("orc.encrypt", "parquet.crypto.factory.class")
            .anyMatch(name -> !conf.get(name, "").isEmpty())) {
      return Optional.empty();
    }
    Class<?> format = sink.getTableInfo().getOutputFileFormatClass();
    if (format == OrcOutputFormat.class || format == MapredParquetOutputFormat.class) {
      return Optional.of(format == OrcOutputFormat.class ? ORC : PARQUET);
    }
    if (sink.getCompressed()) {
      return Optional.empty();
    }
    if (format == HiveSequenceFileOutputFormat.class || format == SequenceFileOutputFormat.class) {
      return Optional.of(SEQUENCE);
    }
    return Optional.of(TEXT).filter(text -> format == HiveIgnoreKeyTextOutputFormat.class);
  }
}
