package io.unskew.cli.explain;

import java.util.List;
import java.util.stream.Stream;

/** What there is to say about the skew of one statement. */
public record Explanation(
    String file,
    int line,
    String statement,
    List<ShuffleVerdict> joins,
    List<ShuffleVerdict> otherShuffles,
    List<String> bucketNotes) {
  Stream<ShuffleVerdict> shuffles() {
    return Stream.concat(joins.stream(), otherShuffles.stream());
  }
}
