package io.unskew.cli.compare;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.HiveClient.Column;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.script.ReadOnlyQuery;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Which columns of a query are not the same with the hook. It takes two more runs, with a checksum
 * for each column.
 *
 * @param areOfOrderOnly whether the query collects values, and the rows agree once each such
 *     column's words are sorted
 */
record Differences(List<String> columns, boolean areOfOrderOnly) {
  private static final Pattern COLLECTS = Pattern.compile("(?i)\\bcollect_(list|set)\\s*\\(");

  static Differences of(HiveClient hive, ReadOnlyQuery query) {
    List<Column> columns = Digest.columnsOf(hive, query);
    List<String> sums =
        new ArrayList<>(
            columns.stream()
                .map(column -> Digest.checksum(List.of(Digest.text(column, "FLOAT"))))
                .toList());
    sums.add(Digest.checksum(columns.stream().map(Differences::sorted).toList()));
    List<String> without = run(hive, "off", query, sums);
    List<String> with = run(hive, "on", query, sums);
    List<String> differing =
        IntStream.range(0, columns.size())
            .filter(i -> !with.get(i).equals(without.get(i)))
            .mapToObj(i -> (i + 1) + " (" + Digest.nameOf(columns.get(i)) + ")")
            .toList();
    return new Differences(
        differing,
        !differing.isEmpty()
            && COLLECTS.matcher(query.with() + query.body()).find()
            && with.get(columns.size()).equals(without.get(columns.size())));
  }

  private static String sorted(Column column) {
    String name = "q." + Sql.name(Digest.nameOf(column));
    return switch (column.baseType()) {
      case "array" -> "CAST(hash(sort_array(" + name + ")) AS STRING)";
      case "string" ->
          "concat_ws(' ', sort_array(split("
              + name
              + ", "
              + Sql.string("[^\\p{L}\\p{N}.-]")
              + ")))";
      default -> Digest.text(column, "FLOAT");
    };
  }

  private static List<String> run(
      HiveClient hive, String mode, ReadOnlyQuery query, List<String> sums) {
    hive.execute("SET unskew.mode=" + mode);
    return hive.query(
            Digest.select(query, sums),
            row -> {
              List<String> values = new ArrayList<>();
              while (values.size() < sums.size()) {
                values.add(String.valueOf(row.getString(values.size() + 1)));
              }
              return values;
            })
        .get(0);
  }
}
