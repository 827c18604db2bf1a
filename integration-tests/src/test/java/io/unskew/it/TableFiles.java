package io.unskew.it;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The files of a table in the test warehouse. */
public record TableFiles(List<File> files, long bytes) {
  public static TableFiles named(String name, TestHive hive) {
    try (Stream<Path> all = Files.walk(hive.embedded().home().resolve("warehouse").resolve(name))) {
      List<File> files =
          all.map(Path::toFile)
              .filter(file -> file.isFile() && !file.getName().matches("[._].*"))
              .toList();
      return new TableFiles(files, files.stream().mapToLong(File::length).sum());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long filesIn(String partition) {
    return files.stream().filter(file -> file.getPath().contains("/" + partition + "/")).count();
  }
}
