package io.unskew.cli.data;

import io.unskew.cli.user.UserError;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A CSV file whose first line names its columns. It is read twice: for the columns' types, and for
 * the rows.
 */
public record CsvFile(Path file, Charset encoding) {
  /** So that several tasks read the table. */
  private static final int FILES = 4;

  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

  /** A number with a leading zero, such as a postcode, stays text. */
  private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d{0,17})(?:\\.(\\d{1,18}))?");

  private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");

  /** A name that Hive takes for a table or a column. */
  public static String identifier(String text) {
    return text.strip().toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_");
  }

  public void copyTo(String name, Consumer<String> hive, Path parent) throws IOException {
    List<Column> columns = new ArrayList<>();
    long rows = 0;
    try (CSVParser records = open()) {
      for (CSVRecord record : records) {
        if (isBlank(record)) {
          continue;
        }
        if (columns.isEmpty()) {
          record.forEach(heading -> columns.add(new Column(unusedName(heading, columns))));
        } else if (record.size() != columns.size()) {
          throw new UserError(
              "line "
                  + records.getCurrentLineNumber()
                  + " has "
                  + record.size()
                  + " values, and the first has "
                  + columns.size());
        } else {
          IntStream.range(0, columns.size()).forEach(i -> columns.get(i).see(record.get(i)));
          rows++;
        }
      }
    }
    if (columns.isEmpty()) {
      throw new UserError("it is empty");
    }
    try (CSVParser records = open()) {
      Iterator<String> values =
          records.stream()
              .filter(record -> !isBlank(record))
              .skip(1)
              .flatMap(CSVRecord::stream)
              .iterator();
      OrcTable table = new OrcTable(name, rows, FILES);
      columns.forEach(
          column ->
              table.column(
                  column.name, column.type(), (row, random) -> column.valueOf(values.next())));
      table.create(hive, parent);
    }
  }

  private static boolean isBlank(CSVRecord record) {
    return record.size() == 1 && record.get(0).isEmpty();
  }

  /** The separator is the one that divides the first line into the most names. */
  private CSVParser open() throws IOException {
    String names;
    try (BufferedReader lines = reader()) {
      names =
          lines
              .lines()
              .filter(line -> !line.isBlank())
              .findFirst()
              .orElse("")
              .replaceAll("\"[^\"]*\"", "");
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    char separator =
        Collections.max(
            SEPARATORS, Comparator.comparingInt(each -> StringUtils.countMatches(names, each)));
    return CSVFormat.DEFAULT
        .builder()
        .setDelimiter(separator)
        .setIgnoreSurroundingSpaces(true)
        .build()
        .parse(reader());
  }

  private BufferedReader reader() throws IOException {
    return new BufferedReader(
        new InputStreamReader(BOMInputStream.builder().setPath(file).get(), encoding.newDecoder()));
  }

  private static String unusedName(String heading, List<Column> others) {
    String name = identifier(heading);
    boolean isTaken =
        name.replace("_", "").isEmpty()
            || others.stream().anyMatch(other -> other.name.equals(name));
    return isTaken ? "column_" + (others.size() + 1) : name;
  }

  private static final class Column {
    final String name;
    private boolean hasValues;
    private boolean allNumbers = true;
    private boolean allDates = true;
    private int scale;

    Column(String name) {
      this.name = name;
    }

    void see(String text) {
      if (!text.isEmpty()) {
        hasValues = true;
        Matcher number = NUMBER.matcher(text);
        allNumbers &= number.matches();
        scale =
            allNumbers && number.group(2) != null
                ? Math.max(scale, number.group(2).length())
                : scale;
        allDates = allDates && isADate(text);
      }
    }

    private static boolean isADate(String text) {
      try {
        // Before the Gregorian calendar, ORC's days are not Java's.
        return DATE.matcher(text).matches() && LocalDate.parse(text).getYear() > 1582;
      } catch (DateTimeParseException e) {
        return false;
      }
    }

    String type() {
      if (hasValues && allNumbers) {
        return scale == 0 ? "bigint" : "decimal(" + (18 + scale) + "," + scale + ")";
      }
      return hasValues && allDates ? "date" : "string";
    }

    @Nullable Object valueOf(String text) {
      if (text.isEmpty()) {
        return null;
      }
      if (allNumbers) {
        return scale == 0 ? (Object) Long.valueOf(text) : new BigDecimal(text);
      }
      return allDates ? (Object) LocalDate.parse(text).toEpochDay() : text;
    }
  }
}
