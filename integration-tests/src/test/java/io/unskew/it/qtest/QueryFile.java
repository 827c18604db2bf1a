package io.unskew.it.qtest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.unskew.cli.script.SqlScript;
import io.unskew.embedded.Transactions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of Hive's {@code .q} files, up to its last statement that is worth comparing.
 *
 * @param datasets the shared tables that it reads
 */
record QueryFile(String name, List<String> datasets, List<Statement> statements) {
  private static final Pattern OPTION = Pattern.compile("--!\\s*qt:(\\w+):?(.*)");
  private static final Pattern ASSIGNMENT = Pattern.compile("(?is)set\\s+([^=\\s]+)\\s*=(.*)");

  /** These need another server, or a file that Hive's build makes. */
  private static final Pattern NEEDS_MORE =
      Pattern.compile(
          "--!\\s*qt:(disabled|database|sysdb|authorizer|scheduledqueryservice)|jdbc:|(?i:hbase|druid|kafka|kudu)");

  /** Those that choose the harness's cluster, hooks and file systems, and not the plan. */
  private static final Pattern OF_THE_HARNESS =
      Pattern.compile(
          "hive\\.(llap\\.|lock\\.|execution\\.mode|semantic\\.analyzer\\.hook|exec\\.\\w+\\.hooks|security\\.|test\\.|metastore\\.|exec\\.mode\\.local|exec\\.submit|exec\\.parallel|query\\.results\\.cache|exec\\.(local\\.)?scratchdir).*|fs\\..*|mapred\\.job\\.tracker|mapreduce\\.(framework|jobtracker).*");

  /** A statement, with the settings that its file has made before it. */
  record Statement(int line, String sql, Map<String, String> settings) {
    private static final Pattern LAYS_OUT_FILES =
        Pattern.compile("(?i)\\b(order|distribute|cluster)\\s+by\\b|bucket|smb");
    private static final String NAME = "([\\w.`]+)";
    private static final Pattern TARGET =
        Pattern.compile(
            "(?is)(?:\\binsert\\s+(?:into|overwrite(?!\\s+(?:local\\s+)?directory))(?:\\s+table)?|^create\\s+(?:\\w+\\s+)*?table(?:\\s+if\\s+not\\s+exists)?(?=.*\\bas\\s*\\(?\\s*(?:select|with|from)\\b)|^merge\\s+(?:/\\*.*?\\*/\\s*)?into|^update|^delete\\s+from)\\s+"
                + NAME);
    private static final Pattern HAS_A_SHUFFLE_OF_OURS =
        Pattern.compile(
            "(?is)\\b(join|over|distinct|exists(?=\\s*\\()|in\\s*\\(\\s*select|when\\s*\\(\\s*select|merge|intersect|except)\\b|\\bfrom\\s+[\\w.`]+(\\s+\\w+){0,2}\\s*,|\\bpartition\\s*\\(([^)]*,)?\\s*[\\w`]+\\s*\\)");

    boolean startsWith(String words) {
      return Pattern.compile("(?i)[(\\s]*(" + words + ")\\b").matcher(sql).lookingAt();
    }

    /** The tables that it writes. */
    List<String> targets() {
      return TARGET.matcher(sql).results().map(match -> match.group(1)).distinct().toList();
    }

    boolean onlyReads() {
      return startsWith("select|with|from")
          && !sql.matches("(?is).*\\binsert\\s+(into|overwrite)\\b.*");
    }

    /**
     * Whether it has rows to compare, and a join, a window, a DISTINCT, dynamic partitions, or
     * files whose order or buckets matter.
     */
    boolean isWorthComparing() {
      return ((onlyReads() || !targets().isEmpty()) && HAS_A_SHUFFLE_OF_OURS.matcher(sql).find())
          || (!targets().isEmpty() && LAYS_OUT_FILES.matcher(sql).find());
    }
  }

  /** {@code runsExplained} is for the files that only explain their query. */
  static QueryFile read(Path file, Folders folders, boolean runsExplained) {
    String text = textOf(file);
    List<Statement> statements = new ArrayList<>();
    Map<String, String> settings =
        new HashMap<>(text.contains("qt:transactional") ? Transactions.SETTINGS : Map.of());
    for (var written :
        SqlScript.parse("", NEEDS_MORE.matcher(text).find() ? "" : text, UTF_8).statements()) {
      String sql =
          folders.fillIn(
              written.sql().replaceAll("(?m)^\\s*--.*$", "").replace("\\;", ";").strip());
      Statement statement =
          new Statement(
              written.line(),
              runsExplained ? sql.replaceFirst("(?i)^explain\\s+", "") : sql,
              Map.copyOf(settings));
      Matcher assignment = ASSIGNMENT.matcher(sql);
      if (assignment.matches()) {
        if (!OF_THE_HARNESS.matcher(assignment.group(1)).matches()) {
          settings.put(
              assignment.group(1).replace("mapred.reduce.tasks", "mapreduce.job.reduces"),
              assignment.group(2).strip());
        }
      } else if (statement.startsWith("reset")) {
        settings.clear();
      } else if (!statement.startsWith("set|explain|desc|describe|show|add")
          && !sql.startsWith("!")
          && folders.confine(sql)) {
        statements.add(statement);
      }
    }
    statements.removeIf(statement -> statement.onlyReads() && !statement.isWorthComparing());
    while (!statements.isEmpty() && !statements.get(statements.size() - 1).isWorthComparing()) {
      statements.remove(statements.size() - 1);
    }
    return new QueryFile(file.getFileName().toString(), datasetsIn(text), statements);
  }

  private static List<String> datasetsIn(String text) {
    return OPTION
        .matcher(text)
        .results()
        .filter(option -> option.group(1).equals("dataset"))
        .flatMap(option -> Pattern.compile("[,:]").splitAsStream(option.group(2)))
        .map(name -> name.strip().toLowerCase(Locale.ROOT))
        .toList();
  }

  /** The statements that make one of the shared tables. */
  static List<String> ofDataset(String name, Folders folders) {
    Path script = folders.data().resolve("datasets").resolve(name).resolve("load.hive.sql");
    return SqlScript.parse("", Files.exists(script) ? textOf(script) : "", UTF_8)
        .statements()
        .stream()
        .map(statement -> folders.fillIn(statement.sql()))
        .toList();
  }

  private static String textOf(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
