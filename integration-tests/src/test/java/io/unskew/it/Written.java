package io.unskew.it;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What one statement left in the table {@code written}. */
record Written(Outcome outcome, List<File> files, long bytes) {
  /** On stock Hive and with the hook. */
  record Both(
      Comparison rows, long stockBytes, long bytes, List<File> stockFiles, List<File> files) {
    double growth() {
      return (double) bytes / stockBytes;
    }
  }

  /** {@code create} is empty if the statement makes the table itself. */
  static Both compare(TestHive hive, String create, String statement, String... settings) {
    Written stock = by(hive, create, statement, TestHive.with(settings, "unskew.mode=off"));
    Written hooked = by(hive, create, statement, TestHive.with(settings, "unskew.report.all=true"));
    return new Both(
        new Comparison(stock.outcome, hooked.outcome),
        stock.bytes,
        hooked.bytes,
        stock.files,
        hooked.files);
  }

  private static Written by(TestHive hive, String create, String statement, String... settings) {
    hive.execute("DROP TABLE IF EXISTS written");
    if (!create.isEmpty()) {
      hive.execute(create);
    }
    Outcome outcome = hive.run(statement, TestHive.with(Clicks.MANY_TASKS, settings));
    try (Stream<Path> all = Files.walk(hive.embedded().home().resolve("warehouse/written"))) {
      List<File> files =
          all.map(Path::toFile)
              .filter(file -> file.isFile() && !file.getName().startsWith("."))
              .toList();
      return new Written(
          outcome.withRows(hive.run("SELECT * FROM written").rows()),
          files,
          files.stream().mapToLong(File::length).sum());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
