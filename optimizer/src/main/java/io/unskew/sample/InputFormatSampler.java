package io.unskew.sample;

import static java.util.stream.Collectors.toList;

import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.ColumnProjectionUtils;
import org.apache.hadoop.hive.serde2.Deserializer;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TextInputFormat;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Reads text, SequenceFile, Avro, RCFile and nested Parquet through the table's own input format.
 */
final class InputFormatSampler implements FileSampler {
  private static final long SHORTEST_TEXT_SPLIT = 4 << 10;

  /** Block formats can be entered only at a sync marker. */
  private static final long SHORTEST_BLOCK_SPLIT = 128 << 10;

  /** A run starts so many of the shortest splits before its stretch ends, or earlier. */
  private static final int SPLITS_OF_ROOM = 2;

  private static final long SHORTEST_COLUMNAR_SPLIT = 32 << 20;
  private static final int MOST_COLUMNAR_SPLITS = 8;

  /** A stream is read up to a third of this many times as far as the rows that are kept. */
  private static final int WIDEST_STRIDE = 96;

  /** Long runs save seeks. A stream has none to save, and short runs see more of a sorted one. */
  private static final int STREAMED_RUN = 256;

  private final JobConf conf;

  InputFormatSampler(JobConf base) {
    this.conf = new JobConf(base);
  }

  @Override
  public void sample(DataFile file, int runs, int runLength, Rows rows)
      throws HiveException, IOException {
    Deserializer serde = prepare(conf, file, rows);
    InputFormat<?, ?> format =
        ReflectionUtils.newInstance(file.partition.getInputFileFormatClass(), conf);
    boolean text = format instanceof TextInputFormat;
    boolean columnar = FileSampler.formatOf(file.partition).matches(".*(Parquet|RCFile).*");
    boolean compressed = text && new CompressionCodecFactory(conf).getCodec(file.path) != null;
    long shortest =
        columnar ? SHORTEST_COLUMNAR_SPLIT : text ? SHORTEST_TEXT_SPLIT : SHORTEST_BLOCK_SPLIT;
    int mostSplits = compressed ? 1 : columnar ? Math.min(runs, MOST_COLUMNAR_SPLITS) : runs;
    int splits = (int) Math.max(1, Math.min(mostSplits, file.length / shortest));
    boolean strides = columnar || compressed || file.length < 2 * shortest;
    for (int i = 0; i < splits; i++) {
      long start = file.length * i / splits;
      long stretch = file.length * (i + 1) / splits - start;
      long skipped =
          strides ? 0 : (long) (Math.max(0, stretch - SPLITS_OF_ROOM * shortest) * rows.phase());
      FileSplit split = new FileSplit(file.path, start + skipped, stretch - skipped, new String[0]);
      try (Records<?, ?> records =
          new Records<>(format.getRecordReader(split, conf, Reporter.NULL), serde, rows)) {
        if (strides) {
          stride(records, runs / splits * runLength / STREAMED_RUN, rows);
        } else {
          readStart(records, (long) runs * runLength / splits, split.getLength(), stretch, rows);
        }
      }
    }
  }

  /** Tells {@code conf} the needed columns, and {@code rows} how the SerDe presents them. */
  static Deserializer prepare(JobConf conf, DataFile file, Rows rows) throws HiveException {
    Utilities.copyTableJobPropertiesToConf(file.partition.getTableDesc(), conf);
    Properties properties = file.partition.getProperties();
    for (String name : Arrays.asList("columns", "columns.types", "column.name.delimiter")) {
      String value =
          properties.getProperty(
              name, file.partition.getTableDesc().getProperties().getProperty(name));
      if (value != null) {
        conf.set(name, value);
      }
    }
    List<String> wanted = rows.storedColumns(file);
    ColumnProjectionUtils.setReadColumns(
        conf, wanted.stream().map(file.columnNames()::indexOf).collect(toList()));
    conf.set(ColumnProjectionUtils.READ_COLUMN_NAMES_CONF_STR, String.join(",", wanted));
    try {
      Deserializer serde = file.partition.getDeserializer(conf);
      rows.begin(file, (StructObjectInspector) serde.getObjectInspector());
      return serde;
    } catch (Exception e) {
      throw new HiveException(e);
    }
  }

  /** One run, which stands for its stretch of the file by the bytes that it took. */
  private static void readStart(
      Records<?, ?> records, long runLength, long splitLength, long stretch, Rows rows)
      throws HiveException, IOException {
    long start = records.reader.getPos();
    long count = records.keep(runLength);
    long end = records.reader.getPos();
    // A block format's position moves only from block to block.
    while (records.skip(1) == 1 && records.reader.getPos() == end) {
      count++;
    }
    long bytes = records.ended ? splitLength : end - start;
    rows.endRun(count * Math.max(1, (double) stretch / Math.max(1, bytes)));
  }

  /**
   * For what cannot seek: runs at widening gaps, so small files are read densely and large ones
   * far.
   */
  private static void stride(Records<?, ?> records, int runs, Rows rows)
      throws HiveException, IOException {
    for (int run = 0; run < runs && !records.ended; run++) {
      long gap = (long) STREAMED_RUN * WIDEST_STRIDE * run * run / runs / runs;
      rows.endRun((double) records.keep(STREAMED_RUN) + records.skip(gap));
    }
    double progress = records.skip(1) == 0 ? 1 : records.reader.getProgress();
    rows.endPart(progress > 0 ? 1 / progress : 1);
  }

  private static final class Records<K, V> implements Closeable {
    private final RecordReader<K, V> reader;
    private final Deserializer serde;
    private final Rows rows;
    private final K key;
    private final V value;
    private boolean ended;

    Records(RecordReader<K, V> reader, Deserializer serde, Rows rows) {
      this.reader = reader;
      this.serde = serde;
      this.rows = rows;
      this.key = reader.createKey();
      this.value = reader.createValue();
    }

    long keep(long count) throws HiveException, IOException {
      long kept = 0;
      for (; kept < count && skip(1) == 1; kept++) {
        try {
          rows.add(serde.deserialize((Writable) value));
        } catch (SerDeException e) {
          throw new HiveException(e);
        }
      }
      return kept;
    }

    long skip(long count) throws IOException {
      long skipped = 0;
      for (; skipped < count && !ended; skipped += ended ? 0 : 1) {
        rows.stopIfAsked();
        ended = !reader.next(key, value);
      }
      return skipped;
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }
}
