package io.unskew.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.unskew.cli.user.TextFiles;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Reads audit logs line by line, whatever the logger's layout puts before the JSON. */
final class LogReader {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final Pattern TIME =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d:\\d\\d");

  private final ObjectReader entries = new ObjectMapper().readerFor(Entry.class);
  private final BiConsumer<String, Entry> taker;
  private long read;
  private long unreadable;

  /** {@code taker} gets each line's time, which is empty if the layout has none, and its entry. */
  LogReader(BiConsumer<String, Entry> taker) {
    this.taker = taker;
  }

  void read(Path file) {
    try (InputStream stored = Files.newInputStream(file);
        BufferedReader lines =
            new BufferedReader(
                new InputStreamReader(
                    file.toString().endsWith(".gz")
                        ? new GZIPInputStream(stored, BUFFER_BYTES)
                        : stored,
                    UTF_8),
                BUFFER_BYTES)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        take(line);
      }
    } catch (EOFException stillBeingCompressed) {
      unreadable++;
    } catch (IOException e) {
      throw TextFiles.cannotRead(file, e);
    }
  }

  private void take(String line) {
    int start = line.indexOf("{\"");
    try {
      Entry entry = start < 0 ? null : entries.readValue(line.substring(start));
      if (entry != null && entry.query() != null && (entry.vertex() != null || entry.isTrouble())) {
        Matcher time = TIME.matcher(line).region(0, start);
        taker.accept(time.find() ? time.group().replace('T', ' ') : "", entry);
        read++;
      } else if (!line.isBlank()) {
        unreadable++;
      }
    } catch (JsonProcessingException cut) {
      unreadable++;
    }
  }

  long linesRead() {
    return read;
  }

  /** Cut lines, and those of other loggers. */
  long linesSkipped() {
    return unreadable;
  }
}
