package io.unskew.cli.compare;

import io.unskew.cli.report.Loads;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The rows and the time of each reducer of one vertex, as the jar wrote them to the operation log.
 */
public record ReducerLoads(String vertex, Loads rows, Loads millis) {
  private static final Pattern LINE =
      Pattern.compile("Unskew loads of (.+): rows \\[([\\d, ]+)], milliseconds \\[([\\d, ]+)]");

  static List<ReducerLoads> in(List<String> log) {
    return log.stream()
        .flatMap(line -> LINE.matcher(line).results())
        .map(
            line -> new ReducerLoads(line.group(1), numbers(line.group(2)), numbers(line.group(3))))
        .distinct()
        .toList();
  }

  private static Loads numbers(String list) {
    return new Loads(Stream.of(list.split(", ")).map(Long::valueOf).toList());
  }
}
