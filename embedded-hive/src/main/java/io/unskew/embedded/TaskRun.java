package io.unskew.embedded;

import java.util.Map;
import java.util.Scanner;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One successful attempt of a Tez task.
 *
 * @param attempt Tez's id for it, which ends in the attempt's number
 * @param shuffledIn rows that the task read from its shuffle and broadcast inputs
 * @param bytesOut bytes that it wrote to them, before compression
 * @param bytesSpilled bytes that it wrote to disk for want of buffer, and had to merge again
 * @param counters those that count towards Tez's limit; all but Unskew's begin with their group
 */
public record TaskRun(
    String attempt,
    String vertex,
    int index,
    long millis,
    long shuffledIn,
    long bytesOut,
    long bytesSpilled,
    Map<String, Long> counters) {

  /** One statement can run several DAGs. */
  public String dag() {
    return attempt.replaceFirst("(_\\d+){3}$", "");
  }

  /**
   * The rows that it read from a shuffle, or those that its join made, if they are many times more.
   */
  public long load() {
    long joined =
        counters.entrySet().stream()
            .filter(
                counter -> counter.getKey().matches(".*RECORDS_OUT_OPERATOR_(MERGE|HASH)JOIN.*"))
            .mapToLong(Map.Entry::getValue)
            .sum();
    return joined > 2 * shuffledIn ? joined : shuffledIn;
  }

  String toLine() {
    StringJoiner line = new StringJoiner("\t", "", "\n");
    Stream.of(attempt, vertex, index, millis, shuffledIn, bytesOut, bytesSpilled)
        .forEach(v -> line.add(v.toString()));
    counters.forEach((name, value) -> line.add(name).add(value.toString()));
    return line.toString();
  }

  static TaskRun parse(String line) {
    Scanner fields = new Scanner(line).useDelimiter("\t");
    return new TaskRun(
        fields.next(),
        fields.next(),
        fields.nextInt(),
        fields.nextLong(),
        fields.nextLong(),
        fields.nextLong(),
        fields.nextLong(),
        parseCounters(fields));
  }

  private static Map<String, Long> parseCounters(Scanner fields) {
    Map<String, Long> counters = new TreeMap<>();
    while (fields.hasNext()) {
      counters.put(fields.next(), fields.nextLong());
    }
    return counters;
  }
}
