package io.unskew.remedy.outer.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unskew.exec.rows.LocalDisks;
import io.unskew.exec.rows.RowFile;
import io.unskew.it.QuickLocalFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommitLogIT {
  private static final AtomicLong RENAMES = new AtomicLong();
  private static final AtomicLong LISTED = new AtomicLong();

  @TempDir private java.nio.file.Path scratch;
  private final Configuration conf = new Configuration(false);

  /** Each claim is one rename at most, and a few other calls. */
  public static final class Counting extends FilterFileSystem {
    public Counting() {
      super(new QuickLocalFileSystem().getRawFileSystem());
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
      RENAMES.incrementAndGet();
      return super.rename(from, to);
    }

    @Override
    public FileStatus[] listStatus(Path folder) throws IOException {
      FileStatus[] entries = super.listStatus(folder);
      LISTED.addAndGet(entries.length);
      return entries;
    }
  }

  CommitLogIT() {
    conf.set("fs.file.impl", Counting.class.getName());
    conf.set("fs.file.impl.disable.cache", "true");
  }

  private CommitLog roll(int task, int tasks, long maxBytes) {
    return new CommitLog(new Path(scratch.toUri()), conf, task, tasks, maxBytes, () -> {});
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 33, 1009})
  void hasOneLastTaskInAllAttemptsWithAFewCallsForEach(int tasks) throws Exception {
    RENAMES.set(0);
    LISTED.set(0);
    Set<Integer> last = ConcurrentHashMap.newKeySet();
    Set<Integer> others = ConcurrentHashMap.newKeySet();
    List<Callable<Boolean>> attempts = new ArrayList<>();
    for (int attempt = 0; attempt < 2 * tasks; attempt++) {
      int task = attempt / 2;
      attempts.add(
          () ->
              (roll(task, tasks, 0).sign(new RowFile(new LocalDisks()), (row, signer) -> {})
                      ? last
                      : others)
                  .add(task));
    }
    Collections.shuffle(attempts, new Random(tasks));

    ExecutorService slots = Executors.newFixedThreadPool(64);
    try {
      for (Future<Boolean> attempt : slots.invokeAll(attempts)) {
        attempt.get();
      }
    } finally {
      slots.shutdown();
    }

    assertThat(last).hasSize(1).noneMatch(others::contains);
    assertThat(RENAMES).hasValueLessThanOrEqualTo(4L * attempts.size());
    assertThat(LISTED).hasValueLessThanOrEqualTo(40L * attempts.size());
    try (Stream<java.nio.file.Path> left = Files.walk(scratch)) {
      assertThat(left).noneMatch(path -> path.getFileName().toString().startsWith("attempt-"));
    }
  }

  @Test
  void writesNoMoreThanItsLimit(@TempDir java.nio.file.Path disk) throws IOException {
    try (RowFile rows = new RowFile(new LocalDisks(disk.toString()))) {
      rows.add(new BytesWritable(new byte[200]), new BytesWritable(), false);

      assertThatThrownBy(() -> roll(0, 1, 100).sign(rows, (row, signer) -> {}))
          .hasMessageContaining("unskew.admin.max.saved.bytes");
      assertThat(scratch).isEmptyDirectory();
    }
  }
}
