package io.unskew.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What Hive's log gains from the moment that this object is made. */
public final class ServerLog {
  private final Path file;
  private final long start;

  public ServerLog(TestHive hive) {
    this.file = hive.embedded().log();
    this.start = file.toFile().length();
  }

  public String text() {
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(start);
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
