package io.unskew.cli.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.unskew.cli.hive.Sql;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.jspecify.annotations.Nullable;

/** A generated table, written with the ORC library, which is many times faster than an INSERT. */
public final class OrcTable {
  private static final String COMPLETE = "_COMPLETE";

  private final String name;
  private final long rows;
  private final int files;
  private final List<Column> columns = new ArrayList<>();

  /**
   * A column's value in a row, asked for in their order: a string, a number, a timestamp, a list of
   * those, or null.
   */
  public interface Values {
    @Nullable Object at(long row, RandomGenerator random);
  }

  private record Column(String name, String type, Values values) {}

  public OrcTable(String name, long rows, int files) {
    this.name = name;
    this.rows = rows;
    this.files = files;
  }

  public String name() {
    return name;
  }

  public OrcTable text(String column, Values values) {
    return column(column, "string", values);
  }

  public OrcTable number(String column, Values values) {
    return column(column, "bigint", values);
  }

  public OrcTable column(String column, String type, Values values) {
    columns.add(new Column(column, type, values));
    return this;
  }

  /** Writes the files under {@code parent}, unless they are there, and declares the table. */
  public void create(Consumer<String> hive, Path parent) throws IOException {
    Path folder = parent.resolve(name).toAbsolutePath();
    if (!Files.exists(folder.resolve(COMPLETE))) {
      FileUtil.fullyDelete(folder.toFile());
      for (int file = 0; file < files; file++) {
        write(
            folder.resolve("%06d_0".formatted(file)),
            rows * file / files,
            rows * (file + 1) / files);
      }
      Files.createFile(folder.resolve(COMPLETE));
    }
    hive.accept(
        "CREATE EXTERNAL TABLE %s (%s) STORED AS ORC LOCATION %s"
            .formatted(Sql.name(name), describe(" "), Sql.string(folder.toString())));
    hive.accept("ANALYZE TABLE " + Sql.name(name) + " COMPUTE STATISTICS NOSCAN");
  }

  private String describe(String separator) {
    return columns.stream()
        .map(column -> Sql.name(column.name) + separator + column.type)
        .collect(joining(","));
  }

  private void write(Path file, long from, long to) throws IOException {
    TypeDescription schema = TypeDescription.fromString("struct<" + describe(":") + ">");
    RandomGenerator random = new SplittableRandom(from);
    VectorizedRowBatch batch = schema.createRowBatch();
    try (Writer writer =
        OrcFile.createWriter(
            new org.apache.hadoop.fs.Path(file.toUri()),
            OrcFile.writerOptions(new Configuration()).setSchema(schema))) {
      for (long row = from; row < to; row++) {
        for (int column = 0; column < columns.size(); column++) {
          set(batch.cols[column], batch.size, columns.get(column).values.at(row, random));
        }
        if (++batch.size == batch.getMaxSize() || row == to - 1) {
          writer.addRowBatch(batch);
          batch.reset();
        }
      }
    }
  }

  private static void set(ColumnVector vector, int row, @Nullable Object value) {
    if (value instanceof String text) {
      byte[] bytes = text.getBytes(UTF_8);
      ((BytesColumnVector) vector).setRef(row, bytes, 0, bytes.length);
    } else if (value instanceof BigDecimal number) {
      ((DecimalColumnVector) vector).set(row, HiveDecimal.create(number));
    } else if (value instanceof Instant time) {
      ((TimestampColumnVector) vector).set(row, java.sql.Timestamp.from(time));
    } else if (value instanceof List<?> elements) {
      ListColumnVector lists = (ListColumnVector) vector;
      lists.offsets[row] = lists.childCount;
      lists.lengths[row] = elements.size();
      if (lists.child.isNull.length < lists.childCount + elements.size()) {
        lists.child.ensureSize(2 * (lists.childCount + elements.size()), true);
      }
      elements.forEach(element -> set(lists.child, lists.childCount++, element));
    } else if (value instanceof Number number) {
      ((LongColumnVector) vector).vector[row] = number.longValue();
    } else {
      vector.noNulls = false;
      vector.isNull[row] = true;
    }
  }
}
