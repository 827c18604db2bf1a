package io.unskew.it.sweep;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A type that a join's batch can carry, with the values at which computations go wrong. */
enum EdgeType {
  BOOLEAN("boolean", "true|false"),
  TINYINT("tinyint", "-128|127|0|-1|2|64"),
  SMALLINT("smallint", "-32768|32767|0|-1|2|256"),
  INT("int", "-2147483648|2147483647|0|-1|2|16777217|65536"),
  BIGINT(
      "bigint",
      "-9223372036854775808|9223372036854775807|0|-1|2|9007199254740993|4294967296|2147483647"),
  FLOAT("float", "NaN|-0.0|0.1|Infinity|-Infinity|0.0|3.4028235E38|1.4E-45|-2.5"),
  DOUBLE("double", "NaN|-0.0|0.1|Infinity|-Infinity|0.0|1.7976931348623157E308|4.9E-324|-2.5"),
  MONEY("decimal(9,2)", "-9999999.99|9999999.99|0.00|0.01|-2.50|100.00"),
  LONG_DECIMAL("decimal(18,0)", "-999999999999999999|999999999999999999|0|1|1000"),
  WIDE_DECIMAL(
      "decimal(38,10)",
      "-9999999999999999999999999999.9999999999|9999999999999999999999999999.9999999999"
          + "|0.0000000000|0.0000000001|-2.5000000000"),
  STRING("string", "Zürich||a|a |Z?rich|😀|\uff5e|-12.5|2021-03-14 02:30:00"),
  VARCHAR("varchar(6)", "Zürich||a|a |😀|12"),
  /** None is full: whether Hive 4's merge join pads a value then depends on the rows before it. */
  CHAR("char(7)", "Zürich |       |a      | a     |12     "),
  DATE(
      "date",
      "1582-10-10|0001-01-01|1969-12-31|9999-12-31|1970-01-01|1500-03-01|2021-03-14|2020-02-29"),
  /** The first two are in the gap and the overlap of the United States' daylight saving. */
  TIMESTAMP(
      "timestamp",
      "2021-03-14 02:30:00|2021-11-07 01:30:00|1582-10-10 12:00:00|1969-12-31 23:59:59.999999999"
          + "|0001-01-01 00:00:00|9999-12-31 23:59:59.999999999|1970-01-01 00:00:00"
          + "|1883-11-18 12:03:00.5|2021-11-07 08:30:00");

  /** No type has more values, NULL included. */
  static final int VALUES = 10;

  static final String NULL = "\\N";

  final String sql;
  private final List<String> values;

  EdgeType(String sql, String values) {
    this.sql = sql;
    this.values = List.of(values.split("\\|", -1));
  }

  static Stream<EdgeType> all() {
    return Arrays.stream(values());
  }

  /** The column of this type on the join's big side. */
  String fact() {
    return "f_" + name().toLowerCase(Locale.ROOT);
  }

  String dimension() {
    return "d_" + name().toLowerCase(Locale.ROOT);
  }

  /** A value as a text file holds it. */
  String value(int index) {
    return index == VALUES - 1 ? NULL : values.get(index % values.size());
  }

  Stream<String> constants() {
    return Stream.concat(
        Stream.of("CAST(NULL AS " + sql + ")"), values.stream().map(this::constant));
  }

  private String constant(String value) {
    return switch (this) {
      case BOOLEAN -> value;
      case STRING -> "'" + value + "'";
      default -> "CAST('" + value + "' AS " + sql + ")";
    };
  }
}
