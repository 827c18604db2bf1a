package io.unskew.cli.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.unskew.cli.hive.Sql;
import io.unskew.embedded.HiveSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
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

  /** A column's value in a row: a string, a long or null. */
  public interface Values {
    @Nullable Object at(long row, RandomGenerator random);
  }

  private record Column(String name, String type, Values values) {}

  public OrcTable(String name, long rows, int files) {
    this.name = name;
    this.rows = rows;
    this.files = files;
  }

  public OrcTable text(String column, Values values) {
    columns.add(new Column(column, "string", values));
    return this;
  }

  public OrcTable number(String column, Values values) {
    columns.add(new Column(column, "bigint", values));
    return this;
  }

  /** Writes the files under {@code parent}, unless they are there, and declares the table. */
  public void create(HiveSession session, Path parent) throws IOException {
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
    session.execute(
        "CREATE EXTERNAL TABLE %s (%s) STORED AS ORC LOCATION %s"
            .formatted(name, describe(" "), Sql.string(folder.toString())),
        "ANALYZE TABLE " + name + " COMPUTE STATISTICS NOSCAN");
  }

  private String describe(String separator) {
    return columns.stream()
        .map(column -> column.name + separator + column.type)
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
    } else if (value instanceof Number number) {
      ((LongColumnVector) vector).vector[row] = number.longValue();
    } else {
      vector.noNulls = false;
      vector.isNull[row] = true;
    }
  }
}
