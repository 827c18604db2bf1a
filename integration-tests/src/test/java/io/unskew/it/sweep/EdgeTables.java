package io.unskew.it.sweep;

import static java.util.stream.Collectors.joining;

import io.unskew.it.TestHive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Tables whose join brings each edge value together with each other one, under the hot key 0 and
 * again under cold keys. They are text, which keeps every value as it is written.
 */
final class EdgeTables {
  /** Most of the hot key's rows only make it hot, and this drops them after the join. */
  static final String SHOWN = "f.hidden = d.zero";

  /** How many predicates one query over {@code edge_picks} can tell apart. */
  static final int PICKS = 768;

  private static final int TWO_BATCHES = 2048;

  private EdgeTables() {}

  static void create(TestHive hive, Path folder) throws IOException {
    List<String> facts = new ArrayList<>();
    addFacts(facts, 0, 0);
    for (int key = 1; key <= EdgeType.VALUES; key++) {
      addFacts(facts, key, 0);
    }
    addFacts(facts, -1, 0);
    while (facts.size() < TWO_BATCHES) {
      facts.add(row(0, facts.size() % EdgeType.VALUES, 1, facts.size()));
    }
    // The shortcut begins with the second batch. Of this one, the filter drops nothing.
    addFacts(facts, 0, 0);

    List<String> picks = new ArrayList<>();
    for (int pick = 0; pick < PICKS; pick++) {
      addFacts(picks, 0, pick);
      addFacts(picks, 1 + pick % EdgeType.VALUES, pick);
    }
    List<String> dimension = new ArrayList<>();
    for (int edge = 0; edge < EdgeType.VALUES; edge++) {
      dimension.add(row(0, edge, 0, dimension.size()));
      dimension.add(row(1 + edge, edge, 0, dimension.size()));
    }
    create(hive, folder.resolve("edge_facts"), "hidden", EdgeType::fact, facts);
    create(hive, folder.resolve("edge_picks"), "pick", EdgeType::fact, picks);
    create(hive, folder.resolve("edge_dimension"), "zero", EdgeType::dimension, dimension);
  }

  private static void addFacts(List<String> rows, int key, int mark) {
    IntStream.range(0, EdgeType.VALUES)
        .forEach(edge -> rows.add(row(key, edge, mark, rows.size())));
  }

  private static String row(int key, int edge, int mark, int id) {
    return EdgeType.all()
        .map(type -> type.value(edge))
        .collect(joining("\1", key + "\1" + edge + "\1" + mark + "\1" + id + "\1", ""));
  }

  private static void create(
      TestHive hive, Path folder, String mark, Function<EdgeType, String> name, List<String> rows)
      throws IOException {
    Files.write(Files.createDirectories(folder).resolve("rows"), rows);
    String columns =
        EdgeType.all().map(type -> name.apply(type) + " " + type.sql).collect(joining(", "));
    hive.execute(
        "CREATE EXTERNAL TABLE %s (k int, edge int, %s bigint, id int, %s) LOCATION '%s'"
            .formatted(folder.getFileName(), mark, columns, folder));
  }
}
