package io.unskew.evidence.sample;

import java.io.IOException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.PartitionDesc;
import org.apache.hadoop.mapred.JobConf;

/** Reads runs of rows from positions all over one file. */
interface FileSampler {
  /** Hands about {@code runs} runs of up to {@code runLength} rows each to {@code rows}. */
  void sample(SampledFile file, int runs, int runLength, Rows rows)
      throws HiveException, IOException;

  /** Into how many slices the file can be cut, for threads to read side by side. */
  default long mostSlices(SampledFile file) {
    return 1;
  }

  static boolean canRead(PartitionDesc partition) {
    // A user's SerDe is a user's code, which must not run in the server.
    return partition.getDeserializerClassName().startsWith("org.apache.hadoop.hive.")
        && formatOf(partition)
            .matches(
                "org\\.apache\\.hadoop\\.(mapred\\.(Text|SequenceFile)|hive\\.ql\\.io\\."
                    + "(orc\\.Orc|parquet\\.MapredParquet|avro\\.AvroContainer|RCFile))InputFormat");
  }

  static FileSampler of(SampledFile file, JobConf conf) {
    String format = formatOf(file.partition);
    if (format.endsWith("OrcInputFormat")) {
      return new OrcSampler(conf);
    }
    return format.endsWith("ParquetInputFormat")
        ? new ParquetSampler(conf)
        : new InputFormatSampler(conf);
  }

  static String formatOf(PartitionDesc partition) {
    return partition.getInputFileFormatClassName();
  }
}
