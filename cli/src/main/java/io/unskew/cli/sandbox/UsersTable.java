package io.unskew.cli.sandbox;

import static java.util.Objects.requireNonNull;

import io.unskew.cli.data.CsvFile;
import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.user.TextFiles;
import io.unskew.cli.user.UserError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.io.FilenameUtils;

/**
 * A user's file, of which the sandbox gets a copy as a table. It takes the place of a sample table
 * of that name.
 */
record UsersTable(Path file, String name, String format, Charset encoding) {
  static UsersTable of(Path file, Charset encoding) {
    String format = FilenameUtils.getExtension(file.toString()).toUpperCase(Locale.ROOT);
    if (!Set.of("CSV", "ORC", "PARQUET").contains(format)) {
      throw new UserError(
          "--load takes a file that ends in .csv, .orc or .parquet, and not " + file);
    }
    if (!Files.isRegularFile(file)) {
      throw TextFiles.cannotRead(file, new NoSuchFileException(file.toString()));
    }
    return new UsersTable(
        file, CsvFile.identifier(FilenameUtils.getBaseName(file.toString())), format, encoding);
  }

  void create(HiveClient hive, Path home) {
    hive.execute("DROP TABLE IF EXISTS " + Sql.name(name));
    try {
      Path folder = Files.createTempDirectory(home, "loaded");
      if (format.equals("CSV")) {
        new CsvFile(file, encoding).copyTo(name, hive::execute, folder);
      } else {
        Path copy = Files.copy(file, folder.resolve("000000_0"));
        hive.execute(
            "CREATE EXTERNAL TABLE %1$s LIKE FILE %2$s %3$s STORED AS %2$s LOCATION %4$s"
                .formatted(
                    Sql.name(name),
                    format,
                    Sql.string(copy.toString()),
                    Sql.string(folder.toString())));
      }
      hive.execute("ANALYZE TABLE " + Sql.name(name) + " COMPUTE STATISTICS");
    } catch (IOException e) {
      throw TextFiles.cannotRead(file, e);
    } catch (UncheckedIOException e) {
      throw TextFiles.cannotRead(file, requireNonNull(e.getCause()));
    } catch (UserError e) {
      throw new UserError("cannot load " + file + ": " + e.getMessage(), e);
    }
  }
}
