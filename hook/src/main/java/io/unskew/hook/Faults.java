package io.unskew.hook;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** Describes a fault without its message, which may quote a value that was being read. */
final class Faults {
  private static final int DEEPEST_CAUSE = 16;
  private static final int FRAMES_PER_CAUSE = 24;

  private Faults() {}

  static String describe(String step, Throwable fault) {
    List<Throwable> causes = causes(fault);
    for (Throwable cause : causes) {
      // These two name a setting or a class, never data.
      if (cause instanceof Setting.Malformed) {
        return String.valueOf(cause.getMessage());
      }
      if (cause instanceof LinkageError && !(cause instanceof ExceptionInInitializerError)) {
        return "this Hive build lacks something that Unskew needs ("
            + cause.toString().split("\n", 2)[0]
            + ")";
      }
    }
    Throwable root = causes.get(causes.size() - 1);
    StackTraceElement[] frames = root.getStackTrace();
    return "fault while "
        + step
        + ": "
        + root.getClass().getName()
        + (frames.length == 0 ? "" : " in " + frames[0]);
  }

  static String traceWithoutMessages(Throwable fault) {
    StringJoiner trace = new StringJoiner("\nCaused by: ");
    for (Throwable cause : causes(fault)) {
      trace.add(
          Arrays.stream(cause.getStackTrace())
              .limit(FRAMES_PER_CAUSE)
              .map(frame -> "\n\tat " + frame)
              .collect(joining("", cause.getClass().getName(), "")));
    }
    return trace.toString();
  }

  private static List<Throwable> causes(Throwable fault) {
    List<Throwable> causes = new ArrayList<>();
    for (Throwable cause = fault;
        cause != null && causes.size() < DEEPEST_CAUSE;
        cause = cause.getCause()) {
      causes.add(cause);
    }
    return causes;
  }
}
