package io.unskew.bench;

import java.util.Map;

/** A way to get a workload's result. */
enum Variant {
  STOCK("stock Hive", Map.of()),
  UNSKEW("Unskew", Map.of("unskew.mode", "on")),
  SALT_FORCED("Unskew, salt forced", Map.of("unskew.mode", "on", "unskew.remedy", "salt")),
  MAP_JOIN("as a map join", Map.of("hive.auto.convert.join.noconditionaltask.size", "4000000000")),
  HAND_SALTED("salted by hand", Map.of()),
  HAND_SPLIT("rewritten by hand", Map.of()),
  TRANSPOSED("hive.transpose.aggr.join", Map.of("hive.transpose.aggr.join", "true")),
  MAPREDUCE(
      "hive.optimize.skewjoin on MapReduce",
      Map.of(
          "hive.execution.engine",
          "mr",
          "hive.optimize.skewjoin",
          "true",
          "hive.auto.convert.join",
          "false"));

  private final String title;

  @SuppressWarnings("ImmutableEnumChecker") // Map.of
  private final Map<String, String> settings;

  Variant(String title, Map<String, String> settings) {
    this.title = title;
    this.settings = settings;
  }

  String title() {
    return title;
  }

  Map<String, String> settings() {
    return settings;
  }

  boolean isPeer() {
    return !settings.containsKey("unskew.mode");
  }
}
