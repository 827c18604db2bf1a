package io.unskew.exec.hashjoin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorDeserializeRow;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedBatchUtil;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.ByteStream;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe;
import org.apache.hadoop.hive.serde2.lazybinary.fast.LazyBinaryDeserializeRead;
import org.apache.hadoop.hive.serde2.lazybinary.fast.LazyBinarySerializeWrite;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ValueDecoderTest {
  private static final List<TypeInfo> TYPES =
      TypeInfoUtils.getTypeInfosFromTypeString(
          "timestamp,decimal(9,2),varchar(5),boolean,tinyint,smallint,int,bigint,date,float,double,string,decimal(38,10)");
  private static final long FIRST_SECOND = Timestamp.valueOf("0001-01-01 00:00:00").toEpochSecond();
  private static final long LAST_SECOND = Timestamp.valueOf("9999-12-31 23:59:59").toEpochSecond();

  @ParameterizedTest
  @ValueSource(ints = {1, 4, 8, 9, 17, 40})
  void givesWhatHivesDecoderGives(int columns) throws IOException, HiveException {
    Random random = new Random(columns);
    TypeInfo[] types = new TypeInfo[columns];
    Arrays.setAll(types, column -> TYPES.get(column % TYPES.size()));
    VectorizedRowBatch expected = batchOf(types);
    VectorDeserializeRow<LazyBinaryDeserializeRead> hives =
        new VectorDeserializeRow<>(new LazyBinaryDeserializeRead(types, true));
    hives.init(0);
    VectorizedRowBatch actual = batchOf(types);
    ValueDecoder decoder = new ValueDecoder(types, actual.cols, 0);

    for (int row = 0; row < VectorizedRowBatch.DEFAULT_SIZE; row++) {
      ByteStream.Output bytes = new ByteStream.Output();
      int start = random.nextInt(3);
      bytes.reserve(start);
      LazyBinarySerializeWrite writer = new LazyBinarySerializeWrite(columns);
      writer.setAppend(bytes);
      for (TypeInfo type : types) {
        write(writer, (PrimitiveTypeInfo) type, random);
      }
      hives.setBytes(bytes.getData(), start, bytes.getLength() - start);
      hives.deserialize(expected, row);
      decoder.decode(bytes.getData(), start, bytes.getLength() - start, row, row % 2 == 0);

      for (int column = 0; column < columns; column++) {
        assertThat(shown(actual.cols[column], row))
            .as("%s in row %d", types[column], row)
            .isEqualTo(shown(expected.cols[column], row));
      }
    }
    assertThat(actual.cols)
        .filteredOn(DecimalColumnVector.class::isInstance)
        .allSatisfy(
            decimals ->
                assertThat(((DecimalColumnVector) decimals).vector)
                    .allMatch(HiveDecimalWritable::isSet));
  }

  @Test
  void takesALastDecimalThatRowModeDidNotWriteForNull() throws SerDeException {
    TypeInfo row = TypeInfoUtils.getTypeInfoFromTypeString("struct<price:decimal(9,2)>");
    ByteStream.Output bytes = new ByteStream.Output();
    LazyBinarySerDe.serialize(
        bytes,
        Collections.singletonList(new HiveDecimalWritable(10_000_000)),
        TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(row),
        true,
        new LazyBinarySerDe.BooleanRef(false));
    assertThat(bytes.toByteArray()).containsExactly(1);

    TypeInfo[] types = {TypeInfoUtils.getTypeInfoFromTypeString("decimal(9,2)")};
    VectorizedRowBatch batch = batchOf(types);
    new ValueDecoder(types, batch.cols, 0).decode(bytes.getData(), 0, bytes.getLength(), 0, true);

    assertThat(shown(batch.cols[0], 0)).isEqualTo("null");
  }

  private static VectorizedRowBatch batchOf(TypeInfo[] types) {
    VectorizedRowBatch batch = new VectorizedRowBatch(types.length);
    Arrays.setAll(batch.cols, column -> VectorizedBatchUtil.createColumnVector(types[column]));
    batch.reset();
    return batch;
  }

  private static String shown(ColumnVector vector, int row) {
    if (vector instanceof TimestampColumnVector && !vector.isNull[row]) {
      TimestampColumnVector times = (TimestampColumnVector) vector;
      return times.time[row] + " " + times.nanos[row];
    }
    StringBuilder value = new StringBuilder();
    vector.stringifyValue(value, row);
    return value.toString();
  }

  /** Some decimals and texts are too large for their type. */
  private static void write(LazyBinarySerializeWrite writer, PrimitiveTypeInfo type, Random random)
      throws IOException {
    long number = random.nextLong() >> random.nextInt(Long.SIZE);
    if (random.nextInt(5) == 0) {
      writer.writeNull();
      return;
    }
    switch (type.getPrimitiveCategory()) {
      case BOOLEAN:
        writer.writeBoolean(number < 0);
        break;
      case BYTE:
        writer.writeByte((byte) number);
        break;
      case SHORT:
        writer.writeShort((short) number);
        break;
      case INT:
        writer.writeInt((int) number);
        break;
      case LONG:
        writer.writeLong(number);
        break;
      case DATE:
        writer.writeDate((int) number);
        break;
      case FLOAT:
        writer.writeFloat(Float.intBitsToFloat((int) number));
        break;
      case DOUBLE:
        writer.writeDouble(Double.longBitsToDouble(number));
        break;
      case DECIMAL:
        BigInteger digits = new BigInteger(random.nextInt(126), random);
        int scale = random.nextInt(14);
        writer.writeHiveDecimal(
            HiveDecimal.create(number < 0 ? digits.negate() : digits, scale), scale);
        break;
      case TIMESTAMP:
        int nanos = random.nextInt(1_000_000_000);
        writer.writeTimestamp(
            Timestamp.ofEpochSecond(
                number % (number < 0 ? FIRST_SECOND : LAST_SECOND),
                nanos - nanos % (int) Math.pow(10, random.nextInt(10))));
        break;
      default:
        String letter = random.nextBoolean() ? "x" : "€";
        writer.writeString(
            String.join("", Collections.nCopies(random.nextInt(1 << random.nextInt(9)), letter))
                .getBytes(UTF_8));
    }
  }
}
