package io.unskew.it;

import io.unskew.it.runtime.Prerequisites;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Compares the files that a statement leaves in the table {@code laid}, by their names and their
 * rows.
 */
public final class Layouts {
  /** Hive's own reducer count, and few enough writers for a quick test. */
  public static final String[] SETTINGS =
      TestHive.with(
          Clicks.MANY_TASKS,
          "mapreduce.job.reduces=-1",
          "hive.exec.reducers.max=10",
          "hive.exec.reducers.bytes.per.reducer=300000",
          "hive.stats.column.autogather=" + (Prerequisites.hiveVersion().compareTo("4.1") < 0),
          "hive.remove.orderby.in.subquery=false");

  /** The table's folder, and the number of the attempt that wrote the file. */
  private static final String AROUND_A_NAME = ".*/laid/|_[0-9]$";

  private Layouts() {}

  /**
   * Each row of the comparison begins with its file's name. If {@code order} names the columns by
   * which the files are sorted, there is a further row for each place in each file, with those
   * columns.
   */
  public static Comparison of(
      TestHive hive, String create, String sql, String order, String... settings) {
    return new Comparison(
        run(hive, create, sql, order, TestHive.with(settings, "unskew.mode=off")),
        run(hive, create, sql, order, TestHive.with(settings, "unskew.report.all=true")));
  }

  public static Outcome run(
      TestHive hive, String create, String sql, String order, String... settings) {
    String[] quiet =
        TestHive.with(
            TestHive.with(SETTINGS, settings),
            "unskew.mode=off",
            "hive.fetch.task.conversion=more");
    hive.run("DROP TABLE IF EXISTS laid", quiet);
    if (!create.isEmpty()) {
      hive.run(create, quiet);
    }
    Outcome outcome = hive.run(sql, TestHive.with(SETTINGS, settings));
    String name = "regexp_replace(INPUT__FILE__NAME, '" + AROUND_A_NAME + "', '')";
    List<String> rows = new ArrayList<>(hive.run("SELECT " + name + ", * FROM laid", quiet).rows());
    if (!order.isEmpty()) {
      Map<String, Integer> places = new HashMap<>();
      for (String row : hive.run("SELECT " + name + ", " + order + " FROM laid", quiet).rows()) {
        rows.add("place " + places.merge(row.split("\t")[0], 1, Integer::sum) + " of " + row);
      }
    }
    TableFiles.named("laid", hive).files().stream()
        .filter(file -> file.length() > 0)
        .map(file -> "file " + file.getPath().replaceAll(AROUND_A_NAME, ""))
        .forEach(rows::add);
    return outcome.withRows(rows);
  }
}
