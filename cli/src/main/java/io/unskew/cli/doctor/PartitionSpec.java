package io.unskew.cli.doctor;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.user.UserError;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.hive.common.FileUtils;

/** Values for some or all of a table's partition columns. */
record PartitionSpec(Map<String, String> values) {
  private static final Pattern PAIR =
      Pattern.compile(
          "\\s*`?([^=`,/]+?)`?\\s*=\\s*(?:'([^']*)'|\"([^\"]*)\"|([^,/'\"]+?))\\s*(?:[,/]|$)");

  /** Reads {@code day='2026-06-01', region=eu}, or {@code day=2026-06-01/region=eu}. */
  static PartitionSpec parse(String text) {
    Map<String, String> values = new LinkedHashMap<>();
    Matcher pair = PAIR.matcher(text);
    for (int at = 0; at < text.length(); at = pair.end()) {
      if (!pair.region(at, text.length()).lookingAt()) {
        throw new UserError("--partition must look like day=2026-06-01,region=eu, not " + text);
      }
      String value =
          Stream.of(pair.group(2), pair.group(3), pair.group(4))
              .filter(Objects::nonNull)
              .findFirst()
              .orElseThrow();
      values.put(pair.group(1).toLowerCase(Locale.ROOT), value);
    }
    return new PartitionSpec(values);
  }

  /** Reads a line of SHOW PARTITIONS, whose values are escaped as in a path. */
  static PartitionSpec ofFolder(String name) {
    Map<String, String> values = new LinkedHashMap<>(parse(name).values);
    values.replaceAll((column, value) -> FileUtils.unescapePathName(value));
    return new PartitionSpec(values);
  }

  void checkAgainst(TableInfo table) {
    List<String> known = table.partitionColumns().stream().map(HiveClient.Column::name).toList();
    for (String name : values.keySet()) {
      if (!known.contains(name)) {
        throw new UserError(
            table.name()
                + " has no partition column "
                + name
                + "; it has "
                + (known.isEmpty() ? "none" : String.join(", ", known)));
      }
    }
  }

  boolean isEmpty() {
    return values.isEmpty();
  }

  String condition() {
    return isEmpty() ? "TRUE" : pairs(" AND ");
  }

  /** A PARTITION clause after a space, or nothing. */
  String clause() {
    return isEmpty() ? "" : " PARTITION (" + pairs(", ") + ")";
  }

  private String pairs(String separator) {
    return values.entrySet().stream()
        .map(pair -> Sql.name(pair.getKey()) + " = " + Sql.string(pair.getValue()))
        .collect(joining(separator));
  }
}
