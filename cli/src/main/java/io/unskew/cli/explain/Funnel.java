package io.unskew.cli.explain;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A step other than a join that sends all the rows of one key to one reducer.
 *
 * @param keys SQL for the key; none if all rows go to one reducer, or if it is not known
 * @param countable whether the key can be counted on the block's FROM and WHERE clauses
 * @param settings what the rewritten statement needs
 * @param rewritten the whole statement with the remedy applied, where that can be done
 */
record Funnel(
    Hotspot.Kind kind,
    String description,
    QueryBlock block,
    List<String> keys,
    boolean countable,
    String remedy,
    List<String> settings,
    Optional<String> rewritten) {
  /** Or Hive folds a remedy's shuffle into the next one, which is on the skewed key alone. */
  static final String KEEP_THE_SHUFFLE = "SET hive.optimize.reducededuplication=false";

  static List<String> texts(List<Syntax> expressions) {
    return expressions.stream().map(Syntax::text).toList();
  }

  /** {@code a AS key_0, b AS key_1}, as a list. */
  static List<String> aliased(List<String> keys) {
    return IntStream.range(0, keys.size()).mapToObj(i -> keys.get(i) + " AS " + alias(i)).toList();
  }

  static String alias(int key) {
    return "key_" + key;
  }
}
