package io.unskew.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.unskew.embedded.EmbeddedHive;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** What Hive's log gains from the moment that this object is made. */
public final class ServerLog {
  /** Another session may be halfway through the last line. */
  private static final Pattern AUDIT_LINE = Pattern.compile("io\\.unskew\\.audit: (\\{.*)\\R");

  private final Path file;
  private final long start;

  public ServerLog(EmbeddedHive hive) {
    this.file = hive.log();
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

  public List<JsonNode> auditEntries() {
    return AUDIT_LINE.matcher(text()).results().map(line -> parse(line.group(1))).toList();
  }

  private static JsonNode parse(String json) {
    try {
      return new ObjectMapper().readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
