package io.unskew.sample;

import io.unskew.hive.HiveCompat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.ql.io.orc.OrcFile;
import org.apache.hadoop.hive.ql.io.orc.Reader;
import org.apache.hadoop.hive.ql.io.orc.RecordReader;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.mapred.JobConf;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Seeks by row number, since ORC's input format can start only where a stripe does. */
final class OrcSampler implements FileSampler {
  /** Entering a stripe reads all of its needed columns, so each one entered gives several runs. */
  private static final int RUNS_PER_STRIPE = 4;

  private static final List<String> TRANSACTIONAL_ROW =
      Arrays.asList(
          "operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row");

  private final JobConf conf;

  OrcSampler(JobConf conf) {
    this.conf = conf;
  }

  @Override
  public void sample(DataFile file, int runs, int runLength, Rows rows)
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

  private void sample(DataFile file, Reader reader, int runs, int runLength, Rows rows)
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
    RecordReader records =
        reader.rowsOptions(new org.apache.orc.Reader.Options().include(included), conf);
    try {
      Cursor cursor =
          new Cursor(
              records,
              rows,
              runLength,
              row -> inner == null ? row : inspector.getStructFieldData(row, inner));
      int stripes = Math.max(1, runs / RUNS_PER_STRIPE);
      if (reader.getStripes().size() <= stripes
          || reader.getNumberOfRows() <= (long) runs * runLength) {
        sampleAllOver(cursor, reader.getNumberOfRows(), runs);
      } else {
        sampleStripes(cursor, reader.getStripes(), stripes);
      }
    } finally {
      records.close();
    }
  }

  private static void sampleAllOver(Cursor cursor, long rowCount, int runs)
      throws HiveException, IOException {
    for (int run = 0; run < runs; run++) {
      long start = rowCount * run / runs;
      long length = rowCount * (run + 1) / runs - start;
      cursor.readRun(start, length);
      cursor.rows.endRun((double) length);
    }
  }

  private static void sampleStripes(Cursor cursor, List<StripeInformation> stripes, int count)
      throws HiveException, IOException {
    long[] firstRows = new long[stripes.size() + 1];
    List<Picked<Integer>> all = new ArrayList<>();
    for (int i = 0; i < stripes.size(); i++) {
      firstRows[i + 1] = firstRows[i] + stripes.get(i).getNumberOfRows();
      all.add(new Picked<>(i, 1));
    }
    for (Picked<Integer> stripe : Picked.from(all, i -> stripes.get(i).getNumberOfRows(), count)) {
      long length = stripes.get(stripe.item).getNumberOfRows();
      for (int part = 0; part < RUNS_PER_STRIPE; part++) {
        cursor.readRun(
            firstRows[stripe.item] + length * part / RUNS_PER_STRIPE, length / RUNS_PER_STRIPE);
      }
      cursor.rows.endRun(length * stripe.standsFor);
    }
  }

  private static final class Cursor {
    private final RecordReader records;
    private final Rows rows;
    private final int runLength;
    private final UnaryOperator<Object> unwrap;
    private @Nullable Object record;
    private long position;

    Cursor(RecordReader records, Rows rows, int runLength, UnaryOperator<Object> unwrap) {
      this.records = records;
      this.rows = rows;
      this.runLength = runLength;
      this.unwrap = unwrap;
    }

    void readRun(long start, long available) throws HiveException, IOException {
      if (available > 0 && start != position) {
        records.seekToRow(start);
        position = start;
      }
      for (long i = 0; i < Math.min(available, runLength) && records.hasNext(); i++) {
        record = records.next(record);
        position++;
        rows.add(unwrap.apply(record));
      }
    }
  }
}
