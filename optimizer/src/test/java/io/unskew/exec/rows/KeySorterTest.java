package io.unskew.exec.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.hadoop.io.BytesWritable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeySorterTest {
  @ParameterizedTest
  @ValueSource(longs = {0, 700, 8000, Long.MAX_VALUE})
  void sortsByKeyAndKeepsTheOrderOfEqualOnes(long maxBytes, @TempDir File disk) throws IOException {
    SplittableRandom random = new SplittableRandom(maxBytes);
    List<String> rows = new ArrayList<>();
    List<String> sorted = new ArrayList<>();
    try (KeySorter sorter = new KeySorter(maxBytes, new LocalDisks(disk.toString()), () -> {})) {
      String key = "";
      for (int row = 0; row < 400; row++) {
        key =
            random.nextBoolean() ? key : Integer.toString(random.nextInt(1 + random.nextInt(150)));
        rows.add(key + " " + row);
        sorter.take(
            new BytesWritable(key.getBytes(UTF_8)), new BytesWritable((" " + row).getBytes(UTF_8)));
      }
      sorter
          .sorted()
          .drainInto(
              (itsKey, value) ->
                  sorted.add(
                      new String(itsKey.copyBytes(), UTF_8)
                          + new String(value.copyBytes(), UTF_8)));
      assertThat(sorter.rowsSpilled()).isEqualTo(maxBytes == Long.MAX_VALUE ? 0 : rows.size());
    }
    rows.sort(Comparator.comparing(row -> row.substring(0, row.indexOf(' '))));
    assertThat(sorted).isEqualTo(rows);
    assertThat(disk).isEmptyDirectory();
  }

  @Test
  void keepsARunWholeAcrossPagesAndWideRows(@TempDir File disk) throws IOException {
    List<Integer> lengths = new ArrayList<>();
    List<Integer> sorted = new ArrayList<>();
    try (KeySorter sorter =
        new KeySorter(Long.MAX_VALUE, new LocalDisks(disk.toString()), () -> {})) {
      for (int row = 0; row < 3000; row++) {
        lengths.add(row % 700 == 0 ? 20_000 * (1 + row / 300) : row % 300);
        sorter.take(new BytesWritable(new byte[3]), new BytesWritable(new byte[lengths.get(row)]));
      }
      sorter.sorted().drainInto((key, value) -> sorted.add(value.getLength()));
    }

    assertThat(sorted).isEqualTo(lengths);
  }

  /**
   * Long shared prefixes, zero and high bytes, keys that are prefixes of others, and a row wider
   * than a page.
   */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 47, 49, 5000})
  void ordersAnyBytesAsTheShuffleDoes(int size, @TempDir File disk) throws IOException {
    SplittableRandom random = new SplittableRandom(size);
    byte[] alphabet = {0, 0, 1, 8, 127, -128, -1};
    List<List<BytesWritable>> rows = new ArrayList<>();
    List<List<BytesWritable>> sorted = new ArrayList<>();
    try (KeySorter sorter =
        new KeySorter(Long.MAX_VALUE, new LocalDisks(disk.toString()), () -> {})) {
      for (int row = 0; row < size; row++) {
        byte[] key = new byte[row == 40 ? 200_000 : random.nextInt(24)];
        for (int i = Math.max(0, key.length - random.nextInt(10)); i < key.length; i++) {
          key[i] = alphabet[random.nextInt(alphabet.length)];
        }
        rows.add(
            Arrays.asList(new BytesWritable(key), new BytesWritable(("" + row).getBytes(UTF_8))));
        sorter.take(rows.get(row).get(0), rows.get(row).get(1));
      }
      sorter
          .sorted()
          .drainInto(
              (key, value) ->
                  sorted.add(
                      Arrays.asList(
                          new BytesWritable(key.copyBytes()),
                          new BytesWritable(value.copyBytes()))));
    }

    rows.sort(Comparator.comparing(row -> row.get(0)));
    assertThat(sorted).isEqualTo(rows);
  }
}
