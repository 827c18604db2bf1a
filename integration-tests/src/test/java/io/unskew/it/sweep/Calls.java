package io.unskew.it.sweep;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Proposes calls of a function, most of which Hive will refuse. */
final class Calls {
  /** Calls that have a syntax or arguments of their own, or that a large number would blow up. */
  private static final Map<String, List<String>> WRITTEN_OUT =
      """
      between: f_double BETWEEN d_float AND d_double
      between: f_string NOT BETWEEN d_string AND 'Zürich'
      case: CASE f_char WHEN d_char THEN f_varchar WHEN 'a' THEN 'Zürich' END
      cast_format: CAST(f_timestamp AS string FORMAT 'YYYY-MM-DD HH24:MI:SS')
      char: CAST(f_string AS char(3))
      char: CAST(f_timestamp AS char(30))
      create_union: create_union(IF(f_boolean, 0, 1), f_double, d_string)
      decimal: CAST(f_double AS decimal(38,18))
      decimal: CAST(f_wide_decimal AS decimal(5,1))
      deserialize: deserialize(IF(f_boolean, 'a', 'b'), 'json-0.2')
      div: f_bigint DIV IF(d_bigint = 0, 1, d_bigint)
      enforce_constraint: enforce_constraint(f_boolean IS NULL OR f_boolean OR NOT f_boolean)
      extract_union: extract_union(create_union(IF(f_boolean, 0, 1), f_double, d_string), 1)
      format_number: format_number(f_double, 3)
      format_number: format_number(f_wide_decimal, 12)
      grouping: `grouping`(nvl(f_bigint, 0L), 1)
      if: IF(f_boolean, f_float, d_float)
      if: IF(d_boolean, f_timestamp, d_timestamp)
      in_bloom_filter: in_bloom_filter(f_string, CAST(NULL AS binary))
      internal_interval: d_timestamp + INTERVAL (f_tinyint) DAY
      repeat: repeat(f_string, d_tinyint)
      sort_array_by: sort_array_by(array(named_struct('a', f_double), named_struct('a', d_double)), 'a')
      space: space(f_tinyint)
      sq_count_check: sq_count_check(IF(f_boolean, 0L, 1L))
      st_bin: st_bin(2.0D, st_point(nvl(f_tinyint, 0), 1))
      st_binenvelope: st_binenvelope(2.0D, nvl(f_bigint, 0L))
      st_geomcollection: st_geomcollection(concat('point (1 ', nvl(f_tinyint, 0), ')'))
      st_geomfromgeojson: st_geomfromgeojson(st_asgeojson(st_point(nvl(f_tinyint, 0), 1)))
      st_geomfromtext: st_geomfromtext(concat('point (1 ', nvl(f_tinyint, 0), ')'))
      st_multilinestring: st_multilinestring(concat('multilinestring ((0 0, 1 ', nvl(f_tinyint, 0), '))'))
      st_multipolygon: st_multipolygon(concat('multipolygon (((0 0, 1 0, 1 ', nvl(f_tinyint, 0), ', 0 0)))'))
      st_pointz: st_pointz(1.0D, 2.0D, CAST(nvl(f_tinyint, 0) AS double))
      st_relate: st_relate(st_point(nvl(f_tinyint, 0), 1), st_point(0, 1), 'T********')
      substring_index: substring_index(f_string, d_string, 1)
      timestamp with local time zone: CAST(f_timestamp AS timestamp with local time zone)
      to_epoch_milli: to_epoch_milli(CAST(f_timestamp AS timestamp with local time zone))
      toarray: CAST(NULL AS array<int>)
      tomap: CAST(NULL AS map<int,int>)
      tostruct: CAST(NULL AS struct<a:int>)
      trunc: trunc(f_double, 1)
      trunc: trunc(f_timestamp, 'MM')
      trunc: trunc(f_wide_decimal, -1Y)
      tumbling_window: tumbling_window(nvl(f_timestamp, TIMESTAMP '2021-03-14 02:30:00'), INTERVAL '0 01:00:00' DAY TO SECOND)
      varchar: CAST(f_string AS varchar(3))
      varchar: CAST(f_float AS varchar(30))
      when: CASE WHEN f_boolean THEN f_float WHEN d_boolean THEN d_money END
      width_bucket: width_bucket(f_tinyint, -100, 100, 7)
      """
          .lines()
          .map(line -> line.split(": ", 2))
          .collect(groupingBy(pair -> pair[0], mapping(pair -> pair[1], toList())));

  private static final List<String> FIRST =
      List.of(
          "f_string",
          "f_double",
          "f_timestamp",
          "array(f_string, d_string)",
          "map(f_int, d_string)",
          "CAST(f_string AS binary)");

  private static final List<String> FURTHER = List.of("d_tinyint", "d_string", "2", "'UTF-8'");

  /** Hive does not fold a cast in an aggregate, so these stand in for each type's constants. */
  static final List<String> LITERALS =
      List.of(
          "true",
          "127Y",
          "32767S",
          "2147483647",
          "9223372036854775807L",
          "0.5D",
          "9999999.99BD",
          "'Zürich'",
          "''",
          "DATE '1582-10-10'",
          "TIMESTAMP '2021-03-14 02:30:00'");

  private Calls() {}

  static String call(String name, List<String> arguments) {
    if (name.matches("\\W+") && arguments.size() == 1) {
      return "(" + name + " " + arguments.get(0) + ")";
    }
    if (name.matches("\\W+") && arguments.size() == 2) {
      return "(" + String.join(" " + name + " ", arguments) + ")";
    }
    return "`" + name + "`(" + String.join(", ", arguments) + ")";
  }

  static List<String> writtenOut(String name) {
    return WRITTEN_OUT.getOrDefault(name, List.of());
  }

  /** One column of each type, and two. */
  static Stream<List<String>> plainArguments() {
    return EdgeType.all()
        .flatMap(type -> Stream.of(List.of(type.fact()), List.of(type.fact(), type.dimension())));
  }

  /** For a function that takes no plain arguments. */
  static Stream<List<String>> mixedArguments(String name) {
    if (name.startsWith("xpath")) {
      return Stream.of(List.of("concat('<a>', nvl(f_tinyint, 0), '</a>')", "'a/text()'"));
    }
    if (name.startsWith("st_")) {
      String shape = "st_linestring(0, 0, nvl(f_tinyint, 0), 1)";
      // Bytes in another format would be read as a length of gigabytes.
      if (name.endsWith("fromwkb")) {
        return Stream.of(List.of("st_asbinary(" + shape + ")"));
      }
      return argumentsAfter(name.endsWith("fromshape") ? "st_asshape(" + shape + ")" : shape);
    }
    Stream<List<String>> one = FIRST.stream().map(List::of);
    Stream<List<String>> twice = FIRST.stream().map(first -> List.of(first, first));
    Stream<List<String>> two =
        FIRST.stream().flatMap(first -> FURTHER.stream().map(second -> List.of(first, second)));
    Stream<List<String>> three =
        FIRST.stream()
            .flatMap(first -> FURTHER.stream().map(other -> List.of(first, other, other)));
    return Stream.of(Stream.of(List.<String>of()), one, twice, two, three)
        .flatMap(Function.identity());
  }

  /** For a function of a shape or a sketch. */
  static Stream<List<String>> argumentsAfter(String first) {
    return Stream.concat(
        Stream.of(List.of(first)),
        Stream.of(first, "1", "0.5D", "CAST(0.5 AS float)", "'a'")
            .map(next -> List.of(first, next)));
  }

  /** For an aggregate that takes no plain arguments. */
  static Stream<List<String>> aggregateArguments() {
    return Stream.of(
        List.of("f_double", "5"),
        List.of("f_tinyint", "0.5D"),
        List.of("f_string", "'HLL'"),
        List.of("f_string", "'FM'", "16"),
        List.of("f_string", "16"),
        List.of("nvl(f_bigint, 0L)", "0.5BD"),
        List.of("CAST(nvl(f_tinyint, 0) AS double)"),
        List.of("nvl(f_string, 'a')"),
        List.of("st_point(nvl(f_tinyint, 0), 1)"),
        List.of("array('a', nvl(f_string, 'b'))", "1", "5"),
        List.of("array('a', nvl(f_string, 'b'))", "array('a', NULL)", "5"));
  }

  /** A column of one type, on either side of each column and of each constant of its type. */
  static Stream<List<String>> argumentsAround(EdgeType type) {
    Stream<List<String>> alone = Stream.of(List.of(type.dimension()));
    Stream<List<String>> columns =
        EdgeType.all()
            .flatMap(
                other ->
                    Stream.of(
                        List.of(type.fact(), other.dimension()),
                        List.of(type.dimension(), other.fact())));
    Stream<List<String>> constants =
        type.constants()
            .flatMap(
                constant ->
                    Stream.of(List.of(type.fact(), constant), List.of(constant, type.dimension())));
    return Stream.of(alone, columns, constants).flatMap(Function.identity());
  }
}
