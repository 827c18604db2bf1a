package io.unskew.evidence;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One table of a {@code SKEWJOIN} comment, and the values that it names, if any. */
public final class Hint {
  final int number;
  final String table;
  final List<String> columns;
  final List<List<@Nullable String>> values;

  Hint(int number, String table, List<String> columns, List<List<@Nullable String>> values) {
    this.number = number;
    this.table = table;
    this.columns = columns;
    this.values = values;
  }
}
