package io.unskew.it.sweep;

import static java.util.stream.Collectors.joining;

import io.unskew.it.TestHive;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;

/** Arguments for Hive 4's functions of sketches, which throw on any other bytes. */
final class Sketches {
  private static final Map<String, String> BUILDER_BY_FAMILY =
      Map.of(
          "ndv_",
          "compute_bit_vector_hll(edge)",
          "ds_cpc_",
          "ds_cpc_sketch(edge)",
          "ds_freq_",
          "ds_freq_sketch(d_string, 16)",
          "ds_hll_",
          "ds_hll_sketch(edge)",
          "ds_kll_",
          "ds_kll_sketch(CAST(edge AS float))",
          "ds_quantile_doubles_",
          "ds_quantile_doubles_sketch(CAST(edge AS double))",
          "ds_quantile_strings_",
          "ds_quantile_strings_sketch(d_string)",
          "ds_theta_",
          "ds_theta_sketch(edge)",
          "ds_tuple_arrayofdouble_",
          "ds_tuple_arrayofdouble_sketch(edge, CAST(edge AS double))",
          "ds_tuple_doublesummary_",
          "ds_tuple_doublesummary_sketch(edge, CAST(edge AS double))");

  private final Map<String, String> hexByFamily = new HashMap<>();

  Sketches(TestHive hive) {
    if (FunctionRegistry.getFunctionNames().contains("ds_hll_sketch")) {
      List<String> families = List.copyOf(BUILDER_BY_FAMILY.keySet());
      String columns =
          families.stream()
              .map(BUILDER_BY_FAMILY::get)
              .map("hex(%s)"::formatted)
              .collect(joining(", "));
      String[] built =
          hive.run("SELECT " + columns + " FROM edge_dimension").text().split("\t", -1);
      for (int i = 0; i < built.length; i++) {
        hexByFamily.put(families.get(i), built[i]);
      }
    }
  }

  /** A sketch or NULL, by the row, if the function reads sketches. */
  Optional<String> readBy(String function) {
    return hexByFamily.keySet().stream()
        .filter(family -> function.startsWith(family) && !function.equals(family + "sketch"))
        .findFirst()
        .map(family -> "unhex(IF(f_boolean, '" + hexByFamily.get(family) + "', NULL))");
  }
}
