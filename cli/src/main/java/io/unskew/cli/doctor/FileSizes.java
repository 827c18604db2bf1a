package io.unskew.cli.doctor;

import com.google.common.collect.Lists;
import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.hive.TableName;
import io.unskew.cli.user.UserError;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the sizes of a table's files, as exactly as the user's rights allow. */
final class FileSizes {
  private static final Pattern LISTED_FILE =
      Pattern.compile("-\\S+\\s+\\S+\\s.*?\\s(\\d+) \\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d (.+)");

  /** Characters that Hive or the file system's shell would act on, even between quotes. */
  private static final Pattern UNQUOTABLE = Pattern.compile("[\"\\\\*?\\[\\]{}\\p{Cc}]");

  private static final String TOTAL_SIZE = "totalFileSize:";
  private static final int FOLDERS_PER_CALL = 200;

  private FileSizes() {}

  /** From a listing; empty where {@code dfs} is forbidden, as it is under most authorizers. */
  static Optional<List<DataFile>> listed(HiveClient hive, List<DataFile> files) {
    List<String> folders = files.stream().map(DataFile::folder).distinct().toList();
    if (folders.stream().anyMatch(folder -> UNQUOTABLE.matcher(folder).find())) {
      return Optional.empty();
    }
    Map<String, Long> sizes = new HashMap<>();
    try {
      for (List<String> batch : Lists.partition(folders, FOLDERS_PER_CALL)) {
        hive.lines("dfs -ls \"" + String.join("\" \"", batch) + "\"").stream()
            .map(LISTED_FILE::matcher)
            .filter(Matcher::matches)
            .forEach(line -> sizes.put(withoutScheme(line.group(2)), Long.valueOf(line.group(1))));
      }
    } catch (UserError forbidden) {
      return Optional.empty();
    }
    List<DataFile> sized =
        files.stream()
            .map(file -> file.withBytes(sizes.getOrDefault(withoutScheme(file.path()), -1L)))
            .toList();
    return sized.stream().allMatch(file -> file.bytes() >= 0)
        ? Optional.of(sized)
        : Optional.empty();
  }

  /** The total size, shared among the files by their rows. */
  static List<DataFile> estimated(
      HiveClient hive, TableInfo table, PartitionSpec wanted, List<DataFile> files) {
    // Hive gives the size of a whole table or of one partition, not of several.
    List<PartitionSpec> parts =
        wanted.isEmpty()
            ? List.of(wanted)
            : hive.lines("SHOW PARTITIONS " + table.name().sql() + wanted.clause()).stream()
                .map(PartitionSpec::ofFolder)
                .toList();
    double bytes = total(hive, table.name(), parts);
    long rows = files.stream().mapToLong(DataFile::rows).sum();
    return files.stream()
        .map(file -> file.withBytes(Math.round(bytes * file.rows() / rows)))
        .toList();
  }

  static long total(HiveClient hive, TableName table, List<PartitionSpec> parts) {
    // With a PARTITION clause, Hive looks for the table in the current database despite IN.
    hive.execute("USE " + Sql.name(table.database()));
    String show = "SHOW TABLE EXTENDED LIKE " + Sql.string(table.table());
    return parts.stream()
        .flatMap(part -> hive.lines(show + part.clause()).stream())
        .filter(line -> line.matches(TOTAL_SIZE + "\\d+"))
        .mapToLong(line -> Long.parseLong(line.substring(TOTAL_SIZE.length())))
        .sum();
  }

  /** A scan says {@code file:/a} where a listing says {@code file:///a}. */
  private static String withoutScheme(String path) {
    return path.replaceFirst("^\\w+:(//[^/]*)?", "");
  }
}
