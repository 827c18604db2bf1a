package io.unskew.evidence.sample;

import static java.util.stream.Collectors.toList;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.TableDesc;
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

  private static final int SPLITS_IN_A_SLICE = 4;

  /** A block of the usual size, as it is stored and inflated. */
  private static final long BLOCK_BYTES = 8_000_000;

  private static final int INFLATION = 8;

  private final JobConf conf;

  InputFormatSampler(JobConf base) {
    this.conf = new JobConf(base);
  }

  @Override
  public void sample(SampledFile file, int runs, int runLength, Rows rows)
      throws HiveException, IOException {
    Deserializer serde = prepare(conf, file, rows);
    boolean columnar = isColumnar(file);
    boolean compressed = isCompressedText(file);
    if (compressed || !isText(file)) {
      rows.reserveHeap(Math.min(BLOCK_BYTES, INFLATION * file.length));
    }
    if (rows.wantsAll()) {
      try (Records<?, ?> records = open(file, 0, file.length, serde, rows)) {
        rows.endRun((double) records.keep(Long.MAX_VALUE));
      }
      return;
    }
    long shortest = shortestSplit(file);
    int mostSplits = compressed ? 1 : columnar ? Math.min(runs, MOST_COLUMNAR_SPLITS) : runs;
    int splits = (int) Math.max(1, Math.min(mostSplits, file.length / shortest));
    boolean strides = columnar || compressed || file.length < 2 * shortest;
    for (int i = 0; i < splits; i++) {
      long start = file.length * i / splits;
      long stretch = file.length * (i + 1) / splits - start;
      long skipped =
          strides ? 0 : (long) (Math.max(0, stretch - SPLITS_OF_ROOM * shortest) * rows.phase());
      try (Records<?, ?> records = open(file, start + skipped, stretch - skipped, serde, rows)) {
        if (strides) {
          stride(records, runs / splits * runLength / STREAMED_RUN, rows);
        } else {
          readStart(records, (long) runs * runLength / splits, stretch - skipped, stretch, rows);
        }
      }
    }
  }

  /** Each run opens the file anew, which is slow on an object store. */
  @Override
  public long mostSlices(SampledFile file) {
    return isColumnar(file) || isCompressedText(file)
        ? 1
        : Math.max(1, file.length / (SPLITS_IN_A_SLICE * shortestSplit(file)));
  }

  private static long shortestSplit(SampledFile file) {
    if (isColumnar(file)) {
      return SHORTEST_COLUMNAR_SPLIT;
    }
    return isText(file) ? SHORTEST_TEXT_SPLIT : SHORTEST_BLOCK_SPLIT;
  }

  private static boolean isColumnar(SampledFile file) {
    return FileSampler.formatOf(file.partition).matches(".*(Parquet|RCFile).*");
  }

  private static boolean isText(SampledFile file) {
    return FileSampler.formatOf(file.partition).equals(TextInputFormat.class.getName());
  }

  private boolean isCompressedText(SampledFile file) {
    return isText(file) && new CompressionCodecFactory(conf).getCodec(file.path) != null;
  }

  private Records<?, ?> open(
      SampledFile file, long start, long length, Deserializer serde, Rows rows) throws IOException {
    TableDesc table = file.partition.getTableDesc();
    int header = file.start + start == 0 ? Utilities.getHeaderCount(table) : 0;
    boolean last = file.reachesTheEnd && start + length == file.length;
    int footer = last ? Utilities.getFooterCount(table, conf) : 0;
    InputFormat<?, ?> format =
        ReflectionUtils.newInstance(file.partition.getInputFileFormatClass(), conf);
    FileSplit split = new FileSplit(file.path, file.start + start, length, new String[0]);
    return new Records<>(
        format.getRecordReader(split, conf, Reporter.NULL), header, footer, serde, rows);
  }

  /** Tells {@code conf} the needed columns, and {@code rows} how the SerDe presents them. */
  static Deserializer prepare(JobConf conf, SampledFile file, Rows rows) throws HiveException {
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
    private final int footer;

    /** The records read ahead, which are the footer if no more follow. */
    private final Deque<V> ahead = new ArrayDeque<>();

    private V value;
    private int headerLeft;
    private boolean ended;

    Records(RecordReader<K, V> reader, int header, int footer, Deserializer serde, Rows rows) {
      this.headerLeft = header;
      this.footer = footer;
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
        ended = !next();
      }
      return skipped;
    }

    private boolean next() throws IOException {
      while (reader.next(key, value)) {
        if (headerLeft > 0) {
          headerLeft--;
        } else {
          ahead.add(value);
          boolean isData = ahead.size() > footer;
          value = isData ? ahead.remove() : reader.createValue();
          if (isData) {
            return true;
          }
        }
      }
      return false;
    }

    @Override
    public void close() throws IOException {
      reader.close();
    }
  }
}
