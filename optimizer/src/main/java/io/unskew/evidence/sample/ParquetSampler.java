package io.unskew.evidence.sample;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.hive.ql.io.parquet.read.DataWritableReadSupport;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.api.InitContext;
import org.apache.parquet.hadoop.api.ReadSupport.ReadContext;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * Seeks by row number, since Parquet's input format can start only where a row group does. The
 * values still pass through Hive's own converters.
 */
final class ParquetSampler implements FileSampler {
  private static final String SKIP_ZONE_CONVERSION = "hive.parquet.timestamp.skip.conversion";

  /** A dictionary and a page of the usual megabyte each, and what is decoded from them. */
  private static final int PAGE_BYTES = 4_000_000;

  private final JobConf conf;

  ParquetSampler(JobConf base) {
    this.conf = new JobConf(base);
  }

  @Override
  public void sample(SampledFile file, int runs, int runLength, Rows rows)
      throws HiveException, IOException {
    InputFormatSampler.prepare(conf, file, rows);
    ParquetMetadata footer;
    try (ParquetFileReader reader =
        ParquetFileReader.open(HadoopInputFile.fromPath(file.path, conf))) {
      footer = reader.getFooter();
    }
    Stripes groups = new Stripes(footer.getBlocks().stream().mapToLong(BlockMetaData::getRowCount));
    if (rows.storedColumns(file).isEmpty()) {
      // Hive would take an empty projection for all the columns.
      groups.sample(row -> NullWritable.get(), runs, runLength, rows);
      return;
    }
    FileMetaData about = footer.getFileMetaData();
    // As Hive's reader does: only other writers may have left timestamps unconverted.
    if (String.valueOf(about.getCreatedBy()).startsWith("parquet-mr")) {
      conf.setBoolean(SKIP_ZONE_CONVERSION, false);
    }
    DataWritableReadSupport hive = new DataWritableReadSupport();
    ReadContext context =
        hive.init(new InitContext(conf, Collections.emptyMap(), about.getSchema()));
    MessageType wanted = context.getRequestedSchema();
    boolean flat = wanted.getFields().stream().allMatch(ParquetSampler::isFlat);
    rows.reserveHeap(
        footer.getBlocks().stream()
            .mapToLong(
                group -> chunksOf(group, wanted).mapToLong(chunk -> heapBytes(chunk, flat)).sum())
            .max()
            .orElse(0));
    if (!flat) {
      new InputFormatSampler(conf).sample(file, runs, runLength, rows);
      return;
    }
    RecordMaterializer<ArrayWritable> records =
        hive.prepareForRead(conf, about.getKeyValueMetaData(), about.getSchema(), context);
    CompressionCodecFactory codecs = new CodecFactory(conf, 0);
    try (FSDataInputStream in = file.path.getFileSystem(conf).open(file.path)) {
      groups.sample(
          new Cursor(in, codecs, footer, groups, wanted, records, rows), runs, runLength, rows);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } finally {
      codecs.release();
    }
  }

  private static long heapBytes(ColumnChunkMetaData chunk, boolean pageByPage) {
    return Math.min(PAGE_BYTES, 2 * chunk.getTotalUncompressedSize())
        + (pageByPage ? 0 : chunk.getTotalSize());
  }

  private static boolean isFlat(Type field) {
    return field.isPrimitive() && !field.isRepetition(Type.Repetition.REPEATED);
  }

  private static Stream<ColumnChunkMetaData> chunksOf(BlockMetaData group, MessageType wanted) {
    return group.getColumns().stream()
        .filter(chunk -> wanted.containsPath(chunk.getPath().toArray()));
  }

  private static final class Cursor implements Stripes.Cursor, PageReadStore {
    private final FSDataInputStream in;
    private final CompressionCodecFactory codecs;
    private final ParquetMetadata footer;
    private final MessageType wanted;
    private final RecordMaterializer<ArrayWritable> records;
    private final Stripes groups;
    private final Rows rows;
    private final Map<ColumnPath, ParquetPages> pages = new HashMap<>();
    private List<Column> columns = Collections.emptyList();
    private int group = -1;

    Cursor(
        FSDataInputStream in,
        CompressionCodecFactory codecs,
        ParquetMetadata footer,
        Stripes groups,
        MessageType wanted,
        RecordMaterializer<ArrayWritable> records,
        Rows rows) {
      this.rows = rows;
      this.in = in;
      this.codecs = codecs;
      this.footer = footer;
      this.wanted = wanted;
      this.records = records;
      this.groups = groups;
    }

    @Override
    public Object read(long row) {
      if (row >= groups.firstRow(group + 1)) {
        enterGroupOf(row);
      }
      records.getRootConverter().start();
      for (Column column : columns) {
        column.convert(row - groups.firstRow(group));
      }
      records.getRootConverter().end();
      return records.getCurrentRecord();
    }

    private void enterGroupOf(long row) {
      while (row >= groups.firstRow(group + 1)) {
        group++;
      }
      pages.clear();
      chunksOf(footer.getBlocks().get(group), wanted)
          .forEach(
              chunk ->
                  pages.put(
                      chunk.getPath(),
                      new ParquetPages(
                          in,
                          chunk,
                          codecs.getDecompressor(chunk.getCodec()),
                          this::reserveForPages)));
      pages.values().forEach(column -> column.aimAt(row - groups.firstRow(group)));
      ColumnReadStoreImpl readers =
          new ColumnReadStoreImpl(
              this, records.getRootConverter(), wanted, footer.getFileMetaData().getCreatedBy());
      // A column that the file lacks stays NULL.
      columns =
          wanted.getColumns().stream()
              .filter(column -> pages.containsKey(ColumnPath.get(column.getPath())))
              .map(column -> new Column(readers.getColumnReader(column), getPageReader(column)))
              .collect(toList());
    }

    /** Some writers make pages far larger than the usual, for which heap was reserved. */
    private void reserveForPages() throws NoSample {
      long bytes = 2 * pages.values().stream().mapToLong(ParquetPages::largestPage).sum();
      if (bytes > (long) PAGE_BYTES * pages.size()) {
        rows.reserveHeap(bytes);
      }
    }

    @Override
    public ParquetPages getPageReader(ColumnDescriptor column) {
      return requireNonNull(pages.get(ColumnPath.get(column.getPath())));
    }

    @Override
    public long getRowCount() {
      return footer.getBlocks().get(group).getRowCount();
    }
  }

  private static final class Column {
    private final ColumnReader values;
    private final ParquetPages pages;
    private final int levelOfAValue;
    private long position;

    Column(ColumnReader values, ParquetPages pages) {
      this.values = values;
      this.pages = pages;
      this.levelOfAValue = values.getDescriptor().getMaxDefinitionLevel();
      this.position = pages.pageStart();
    }

    void convert(long row) {
      pages.aimAt(row);
      while (position < row) {
        if (hasValue()) {
          values.skip();
        }
        values.consume();
        position = Math.max(position + 1, pages.pageStart());
      }
      if (hasValue()) {
        values.writeCurrentValueToConverter();
      }
    }

    private boolean hasValue() {
      return values.getCurrentDefinitionLevel() == levelOfAValue;
    }
  }
}
