package io.unskew.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;

/** The Tez tasks that have finished since this object was made. */
public final class TaskHistory {
  private final Path file;
  private final long start;

  TaskHistory(Path file) {
    this.file = file;
    this.start = file.toFile().length();
  }

  public List<TaskRun> tasks() {
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(start);
      return new String(in.readAllBytes(), UTF_8).lines().map(TaskRun::parse).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The rows that each task of a vertex received, in task order. */
  public static List<Long> loads(List<TaskRun> tasks, String vertex) {
    return tasks.stream()
        .filter(task -> task.vertex().equals(vertex))
        .sorted(Comparator.comparingInt(TaskRun::index))
        .map(TaskRun::shuffledIn)
        .toList();
  }

  /**
   * The fullest task's load as a multiple of the mean. After a bypass, all may have got nothing.
   */
  public static double imbalance(List<Long> loads) {
    LongSummaryStatistics summary = loads.stream().mapToLong(Long::longValue).summaryStatistics();
    return summary.getMax() == 0 ? 1 : summary.getMax() / summary.getAverage();
  }
}
