package io.unskew.it.sweep;

import static java.util.stream.Collectors.groupingBy;

import io.unskew.it.Comparison;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Finds the expressions that make two results differ. */
final class Blame {
  private Blame() {}

  /** For rows of two columns that tell them apart, and then one for each expression. */
  static List<String> columns(Comparison comparison, List<Expression> expressions) {
    Map<String, List<String[]>> stock = byLabel(comparison.stock().rows());
    Map<String, List<String[]>> hooked = byLabel(comparison.hooked().rows());
    List<String> blamed = new ArrayList<>();
    for (int i = 0; i < expressions.size(); i++) {
      for (String label : stock.keySet()) {
        List<String> expected = column(stock.get(label), i + 2);
        List<String> actual = column(hooked.getOrDefault(label, List.of()), i + 2);
        if (!actual.equals(expected)) {
          blamed.add(
              "%s is %s instead of %s in row %s"
                  .formatted(expressions.get(i).sql(), actual, expected, label));
          break;
        }
      }
    }
    return blamed.isEmpty() ? List.of("surplus rows: " + comparison.difference()) : blamed;
  }

  /** For rows that begin with the index of the predicate that let them through. */
  static List<String> predicates(Comparison comparison, List<Expression> predicates) {
    return comparison.difference().keySet().stream()
        .map(row -> predicates.get(Integer.parseInt(row.split("\t", 2)[0])).sql())
        .distinct()
        .map(sql -> "WHERE " + sql + " keeps other rows")
        .toList();
  }

  private static Map<String, List<String[]>> byLabel(List<String> rows) {
    return rows.stream()
        .map(row -> row.split("\t", -1))
        .collect(groupingBy(row -> row[0] + "/" + row[1]));
  }

  private static List<String> column(List<String[]> rows, int index) {
    return rows.stream().map(row -> row[index]).sorted().toList();
  }
}
