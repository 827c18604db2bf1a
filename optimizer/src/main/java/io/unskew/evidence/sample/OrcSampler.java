package io.unskew.evidence.sample;

import io.unskew.hive.HiveCompat;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.io.orc.OrcFile;
import org.apache.hadoop.hive.ql.io.orc.Reader;
import org.apache.hadoop.hive.ql.io.orc.RecordReader;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.mapred.JobConf;
import org.apache.orc.OrcProto;
import org.apache.orc.StringColumnStatistics;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Seeks by row number, since ORC's input format can start only where a stripe does. */
final class OrcSampler implements FileSampler {

  private static final List<String> TRANSACTIONAL_ROW =
      Arrays.asList(
          "operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row");

  private final JobConf conf;

  OrcSampler(JobConf conf) {
    this.conf = conf;
  }

  @Override
  public void sample(SampledFile file, int runs, int runLength, Rows rows)
      throws HiveException, IOException {
    Reader reader =
        OrcFile.createReader(
            file.path,
            OrcFile.readerOptions(conf)
                .filesystem(file.path.getFileSystem(conf))
                .maxLength(file.length));
    try {
      if (reader.getNumberOfRows() > 0) {
        sample(file, reader, runs, runLength, rows);
      }
    } finally {
      HiveCompat.close(reader);
    }
  }

  private void sample(SampledFile file, Reader reader, int runs, int runLength, Rows rows)
      throws HiveException, IOException {
    TypeDescription schema = reader.getSchema();
    StructObjectInspector inspector = (StructObjectInspector) reader.getObjectInspector();
    boolean wrapped = schema.getFieldNames().equals(TRANSACTIONAL_ROW);
    StructField inner = wrapped ? inspector.getStructFieldRef("row") : null;
    TypeDescription table =
        wrapped ? schema.getChildren().get(TRANSACTIONAL_ROW.size() - 1) : schema;
    List<Integer> fields =
        rows.begin(
            file,
            inner == null ? inspector : (StructObjectInspector) inner.getFieldObjectInspector());
    boolean[] included = new boolean[schema.getMaximumId() + 1];
    Arrays.fill(included, 0, table.getId() + 1, true);
    for (int field : fields) {
      TypeDescription column = table.getChildren().get(field);
      Arrays.fill(included, column.getId(), column.getMaximumId() + 1, true);
    }
    rows.reserveHeap((long) heapBytes(reader, included));
    RecordReader records =
        reader.rowsOptions(new org.apache.orc.Reader.Options().include(included), conf);
    try {
      Cursor cursor = new Cursor(records);
      new Stripes(reader.getStripes().stream().mapToLong(StripeInformation::getNumberOfRows))
          .sample(
              inner == null ? cursor : row -> inspector.getStructFieldData(cursor.read(row), inner),
              runs,
              runLength,
              rows);
    } finally {
      records.close();
    }
  }

  /** ORC holds a stripe's needed streams whole, with their dictionaries, and a batch of values. */
  private double heapBytes(Reader reader, boolean[] included) throws IOException {
    OrcProto.StripeFooter footer = largestStripe(reader);
    double bytes = 0;
    for (OrcProto.Stream stream : footer.getStreamsList()) {
      if (stream.getColumn() < included.length && included[stream.getColumn()]) {
        bytes += stream.getLength() + reader.getCompressionSize();
      }
    }
    org.apache.orc.ColumnStatistics[] statistics = reader.getStatistics();
    for (int column = 0; column < Math.min(included.length, statistics.length); column++) {
      if (included[column] && statistics[column] instanceof StringColumnStatistics) {
        double width =
            (double) ((StringColumnStatistics) statistics[column]).getSum()
                / Math.max(1, statistics[column].getNumberOfValues());
        int entries = footer.getColumns(column).getDictionarySize();
        bytes +=
            (entries > 0 ? entries : VectorizedRowBatch.DEFAULT_SIZE) * (width + Integer.BYTES);
      }
    }
    return bytes;
  }

  /** Only a record reader can read a stripe's footer, so this opens one on no stripe at all. */
  private OrcProto.StripeFooter largestStripe(Reader reader) throws IOException {
    RecordReader none = reader.rowsOptions(new org.apache.orc.Reader.Options().range(0, 0), conf);
    try {
      return ((org.apache.orc.impl.RecordReaderImpl) none)
          .readStripeFooter(
              Collections.max(
                  reader.getStripes(), Comparator.comparingLong(StripeInformation::getLength)));
    } finally {
      none.close();
    }
  }

  private static final class Cursor implements Stripes.Cursor {
    private final RecordReader records;
    private @Nullable Object record;
    private long position;

    Cursor(RecordReader records) {
      this.records = records;
    }

    @Override
    public Object read(long row) throws IOException {
      if (row != position) {
        records.seekToRow(row);
      }
      position = row + 1;
      record = records.next(record);
      return record;
    }
  }
}
