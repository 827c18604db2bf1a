package io.unskew.exec.hashjoin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.exec.rows.LocalDisks;
import io.unskew.exec.rows.StoredRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.io.BytesWritable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The join against nested loops, however little memory it has. */
class HybridJoinTest implements HybridJoin.Output {
  private static final int ROW_BYTES = 76;

  @TempDir Path folder;

  private final List<String> joined = new ArrayList<>();
  private boolean needsEachMatch = true;
  private BiPredicate<Integer, Integer> condition = (row, match) -> true;
  private int largestGroup;
  private int signsOfLife;
  private final List<String> brokenDisks = new ArrayList<>();

  private String[] disks() {
    return Stream.concat(brokenDisks.stream(), Stream.of(folder.toString())).toArray(String[]::new);
  }

  @Override
  public boolean matched(StoredRow match, BytesWritable value, boolean matchedBefore) {
    int matches = 0;
    do {
      String other = new String(match.bytes(), match.valueStart(), match.valueLength(), UTF_8);
      if (condition.test(Integer.parseInt(text(value)), Integer.parseInt(other))) {
        joined.add(text(value) + "+" + other);
        largestGroup = Math.max(largestGroup, ++matches);
      }
    } while (match.advance());
    return matches > 0;
  }

  @Override
  public void unmatched(BytesWritable key, BytesWritable value) {
    joined.add(text(value) + " alone");
  }

  @Override
  public void stillWorking() {
    signsOfLife++;
  }

  private static String text(BytesWritable bytes) {
    return new String(bytes.copyBytes(), UTF_8);
  }

  private static BytesWritable bytes(String text) {
    return new BytesWritable(text.getBytes(UTF_8));
  }

  /** Each row's value is its place in its list. Returns how many rows were spilled. */
  private long join(List<String> streamed, List<String> build, int rowsThatFit) throws IOException {
    joined.clear();
    try (HybridJoin join =
        new HybridJoin(
            (long) rowsThatFit * ROW_BYTES, needsEachMatch, new LocalDisks(disks()), this)) {
      for (int row = 0; row < build.size(); row++) {
        join.addBuildRow(bytes(build.get(row)), bytes("" + row));
      }
      for (int row = 0; row < streamed.size(); row++) {
        join.join(bytes(streamed.get(row)), bytes("" + row));
      }
      join.joinSpilledRows();
      return join.rowsSpilled();
    }
  }

  private List<String> nestedLoops(List<String> streamed, List<String> build) {
    List<String> rows = new ArrayList<>();
    for (int row = 0; row < streamed.size(); row++) {
      int before = rows.size();
      for (int match = 0; match < build.size(); match++) {
        if (build.get(match).equals(streamed.get(row)) && condition.test(row, match)) {
          rows.add(row + "+" + match);
        }
      }
      if (rows.size() == before) {
        rows.add(row + " alone");
      }
    }
    return rows;
  }

  /** Some keys are the start of others, and some have bytes above 127. */
  private static List<String> keys(Random random, int distinct) {
    return random
        .ints(random.nextInt(40), 0, distinct)
        .mapToObj(key -> Integer.toString(key, 3).replace('2', '\u00e9'))
        .collect(toList());
  }

  @Test
  void givesEachRowItsMatchesOnceOrLeavesItAloneOnce() throws IOException {
    Random random = new Random(1);
    long spilled = 0;
    for (int trial = 0; trial < 300; trial++) {
      int distinct = 1 + random.nextInt(30);
      List<String> streamed = keys(random, distinct);
      List<String> build = keys(random, distinct);

      int oneIn = 1 + trial % 5;
      condition = (row, match) -> (row + match) % oneIn == 0;
      spilled += join(streamed, build, random.nextInt(20));

      assertThat(joined)
          .as("trial %d", trial)
          .containsExactlyInAnyOrderElementsOf(nestedLoops(streamed, build));
      assertThat(folder).isEmptyDirectory();
    }
    assertThat(spilled).isPositive();
  }

  @Test
  void matchesEachRowOnceWhereOneMatchIsEnough() throws IOException {
    Random random = new Random(2);
    needsEachMatch = false;
    for (int trial = 0; trial < 200; trial++) {
      int distinct = 1 + random.nextInt(30);
      List<String> streamed = keys(random, distinct);
      List<String> build = keys(random, distinct);

      join(streamed, build, random.nextInt(10));

      assertThat(joined)
          .as("trial %d", trial)
          .isSubsetOf(nestedLoops(streamed, build))
          .extracting(row -> row.split("[+ ]")[0])
          .hasSameSizeAs(streamed)
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void writesARowOnlyAFewTimesHoweverLargeItsKey() throws IOException {
    List<String> build = new ArrayList<>(Collections.nCopies(5000, "k"));
    IntStream.range(0, 200).forEach(key -> build.add(Integer.toString(key)));
    Collections.shuffle(build, new Random(3));
    List<String> streamed = Arrays.asList("k", "7", "absent");

    assertThat(join(streamed, build, 10)).isLessThan(5L * build.size());
    assertThat(new TreeSet<>(joined)).hasSize(5002).containsAll(nestedLoops(streamed, build));
  }

  @Test
  void holdsOnlyWhatFitsEvenOfOneKey() throws IOException {
    join(Collections.singletonList("k"), Collections.nCopies(1000, "k"), 50);

    assertThat(joined).hasSize(1000).doesNotHaveDuplicates();
    assertThat(largestGroup).isLessThanOrEqualTo(51);
  }

  @Test
  void givesASignOfLifeForEachRowThatItReadsBack() throws IOException {
    long spilled = join(Collections.nCopies(100, "k"), Collections.nCopies(15, "k"), 10);

    assertThat(signsOfLife).isEqualTo(105).isEqualTo(spilled);
  }

  @Test
  void spillsNothingThatFits() throws IOException {
    assertThat(join(Collections.nCopies(500, "k"), Collections.nCopies(10, "k"), 10)).isZero();
    assertThat(joined).hasSize(5000);
  }

  @Test
  void spillsPastADiskThatTakesNoFile(@TempDir Path other) throws IOException {
    brokenDisks.add(Files.createFile(other.resolve("broken")).resolve("work").toString());
    List<String> keys = IntStream.range(0, 200).mapToObj(Integer::toString).collect(toList());

    assertThat(join(keys, keys, 10)).isPositive();
    assertThat(joined).containsExactlyInAnyOrderElementsOf(nestedLoops(keys, keys));
  }
}
