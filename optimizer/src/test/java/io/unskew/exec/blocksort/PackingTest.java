package io.unskew.exec.blocksort;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.junit.jupiter.api.Test;

class PackingTest {
  private static final int LANES = 3;

  /** A key that also says to which lane it went, and a value. */
  private static final class Sent {
    final HiveKey key;
    final BytesWritable value;

    Sent(HiveKey key, BytesWritable value) {
      this.key = key;
      this.value = value;
    }
  }

  private static List<Sent> pack(List<Sent> rows) throws IOException {
    List<Sent> records = new ArrayList<>();
    Packing packing =
        new Packing(
            LANES,
            true,
            7,
            (key, value) ->
                records.add(
                    new Sent(
                        new HiveKey(key.copyBytes(), key.hashCode()),
                        new BytesWritable(value.copyBytes()))));
    for (Sent row : rows) {
      packing.collect(row.key, row.value);
    }
    packing.sendAll();
    return records;
  }

  private static Sent row(int number, Random random) {
    byte[] value = new byte[random.nextInt(6000)];
    Arrays.fill(value, (byte) number);
    return new Sent(
        new HiveKey(new byte[] {(byte) number}, random.nextInt(LANES)), new BytesWritable(value));
  }

  @Test
  void keepsWideRowsWholeWhenEachLaneComesFromAnotherAttempt() throws IOException {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      List<Sent> rows = new ArrayList<>();
      IntStream.range(0, 20).forEach(number -> rows.add(row(number, random)));
      List<Sent> fetched = new ArrayList<>();
      for (int lane = 0; lane < LANES; lane++) {
        Collections.shuffle(rows, random);
        for (Sent record : pack(rows)) {
          if (record.key.hashCode() == lane) {
            fetched.add(record);
          }
        }
      }
      fetched.sort(Comparator.comparing(record -> record.key));

      List<BytesWritable> values = new ArrayList<>();
      RowBlock.Unpacker unpacker =
          new RowBlock.Unpacker((key, value) -> values.add(new BytesWritable(value.copyBytes())));
      for (Sent record : fetched) {
        unpacker.unpack(record.value);
      }

      Collections.sort(values);
      assertThat(values.equals(rows.stream().map(row -> row.value).sorted().collect(toList())))
          .as("seed %d", seed)
          .isTrue();
    }
  }
}
