package io.unskew.cli.explain;

import java.util.List;

/** What there is to say about the skew of one statement. */
public record Explanation(
    int line,
    String statement,
    List<JoinVerdict> joins,
    List<String> bucketNotes,
    List<Hotspot> hotspots) {}
