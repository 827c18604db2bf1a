package io.unskew.cli.explain;

import java.util.List;

/** What there is to say about the skew of one statement. */
public record Explanation(
    int line,
    String statement,
    List<ShuffleVerdict> joins,
    List<ShuffleVerdict> otherShuffles,
    List<String> bucketNotes) {}
