package io.unskew.bench;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;

/** Reads from a classic EXPLAIN which remedies Unskew chose. */
final class Remedies {
  private static final Pattern VERDICT = Pattern.compile("^\\s*verdict: .* by (\\w+)");

  private Remedies() {}

  /** Such as "salt, bypass"; empty if every shuffle is left alone. */
  static String namedIn(List<String> plan) {
    return plan.stream()
        .flatMap(line -> VERDICT.matcher(line).results())
        .map(verdict -> verdict.group(1))
        .collect(joining(", "));
  }
}
