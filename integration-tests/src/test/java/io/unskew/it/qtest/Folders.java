package io.unskew.it.qtest;

import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives Hive's tests their folders, all of which lie under the embedded Hive's {@code home}. */
record Folders(Path home) {
  private static final Pattern PLACE =
      Pattern.compile(
          "(?i)\\b(?:location|directory|inpath|(?<=^export.{1,200})to|(?<=^import.{1,200})from)\\s*['\"]([^'\"]*)");

  /** A copy of Hive's {@code data/files}, since some tests write there. */
  Path data() {
    return home.resolve("data");
  }

  Path temporary() {
    return home.resolve("test-tmp");
  }

  String fillIn(String sql) {
    return sql.replaceAll("\\b(hdfs|pfile|file):/*(?=/[^/]|\\$)", "")
        .replaceAll("(?<=['\" ])/tmp/", Matcher.quoteReplacement(temporary() + "/"))
        .replace("${system:test.dfs.mkdir}", "-mkdir -p")
        .replace("${system:test.tmp.dir}", temporary().toString())
        .replaceAll(
            "\\$\\{(hiveconf:hive.metastore|system:test|system:test.local).warehouse.dir}",
            Matcher.quoteReplacement(home.resolve("warehouse").toString()))
        .replaceAll(
            "\\$\\{\\w+:test.data.dir}|(\\.\\./\\.\\./|\\$\\{system:hive.root}/?)data/files",
            Matcher.quoteReplacement(data().toString()));
  }

  /** Whether all the files that a statement names are in these folders. */
  boolean confine(String sql) {
    return (sql.startsWith("dfs")
            ? Pattern.compile("\\s+")
                .splitAsStream(sql)
                .skip(1)
                .filter(word -> !word.startsWith("-"))
            : PLACE.matcher(sql).results().map(match -> match.group(1)))
        .allMatch(place -> place.startsWith(home + "/") && !place.contains(".."));
  }
}
