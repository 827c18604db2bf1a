package io.unskew.runtime.join;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.serde2.ByteStream;
import org.apache.hadoop.hive.serde2.lazybinary.fast.LazyBinarySerializeWrite;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainValuesTest {
  private static final int KINDS = 4;
  private static final int STRING = 3;

  @ParameterizedTest
  @ValueSource(ints = {1, 4, 8, 9, 17})
  void readsWhatHiveWrites(int columns) throws IOException {
    SplittableRandom random = new SplittableRandom(columns);
    ColumnVector[] vectors = new ColumnVector[columns];
    for (int column = 0; column < columns; column++) {
      vectors[column] = column % KINDS == STRING ? new BytesColumnVector() : new LongColumnVector();
      vectors[column].init();
    }
    PlainValues reader = new PlainValues(vectors, 0, columns);
    for (int row = 0; row < 500; row++) {
      ByteStream.Output bytes = new ByteStream.Output();
      LazyBinarySerializeWrite writer = new LazyBinarySerializeWrite(columns);
      writer.set(bytes);
      List<String> written = new ArrayList<>();
      for (int column = 0; column < columns; column++) {
        written.add(write(writer, column % KINDS, random));
      }
      reader.read(bytes.getData(), 0, row, row % 2 == 0);

      List<String> read = new ArrayList<>();
      for (ColumnVector vector : vectors) {
        StringBuilder value = new StringBuilder();
        vector.stringifyValue(value, row);
        read.add(value.toString());
      }
      assertThat(read).isEqualTo(written);
    }
  }

  /** Returns the value as a vector would show it. */
  private static String write(LazyBinarySerializeWrite writer, int kind, SplittableRandom random)
      throws IOException {
    long number = random.nextLong() >> random.nextInt(Long.SIZE);
    if (random.nextInt(5) == 0) {
      writer.writeNull();
      return "null";
    }
    if (kind == STRING) {
      String text = new String(new char[random.nextInt(3) * 100]).replace('\0', 'x');
      writer.writeString(text.getBytes(UTF_8));
      return '"' + text + '"';
    }
    if (kind == 0) {
      writer.writeLong(number);
      return Long.toString(number);
    }
    if (kind == 1) {
      writer.writeInt((int) number);
    } else {
      writer.writeDate((int) number);
    }
    return Integer.toString((int) number);
  }
}
