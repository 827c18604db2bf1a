package io.unskew.cli.explain;

import io.unskew.cli.explain.Hotspot.TopKey;
import io.unskew.cli.hive.HiveClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the skew of a statement that is not a join's.
 *
 * @param count whether to count the rows of each suspect key, which runs its FROM clause
 */
record HotspotFinder(HiveClient hive, Catalog catalog, Plan plan, boolean count) {
  /** A key with a smaller share holds up no query of ordinary width. */
  private static final double HOT_SHARE = 0.1;

  List<Hotspot> in(String sql) {
    return Syntax.parse(sql).map(QueryBlock::allIn).orElse(List.of()).stream()
        .flatMap(this::funnels)
        .flatMap(funnel -> hotspot(funnel).stream())
        .toList();
  }

  private Stream<Funnel> funnels(QueryBlock block) {
    // Hive itself splits some COUNT DISTINCTs in two, and the plan then has none.
    boolean distinctRemains =
        plan.operators()
            .anyMatch(
                operator ->
                    operator.json().path("aggregations:").toString().contains("(DISTINCT "));
    List<Funnel> funnels = new ArrayList<>(new WindowFunnels(block, catalog, plan).all());
    new DistinctFunnel(block).find().filter(unused -> distinctRemains).ifPresent(funnels::add);
    new PartitionFunnel(block, catalog, plan).find().ifPresent(funnels::add);
    return funnels.stream();
  }

  private Optional<Hotspot> hotspot(Funnel funnel) {
    Optional<TopKey> top =
        count && funnel.countable() ? hive.attempt(() -> topKey(funnel)) : Optional.empty();
    if (top.isPresent() && top.get().share() < HOT_SHARE) {
      return Optional.empty();
    }
    List<String> statements =
        funnel
            .rewritten()
            .filter(this::compiles)
            .map(sql -> Stream.concat(funnel.settings().stream(), Stream.of(sql)).toList())
            .orElse(List.of());
    return Optional.of(
        new Hotspot(
            funnel.kind(), funnel.description(), top.orElse(null), funnel.remedy(), statements));
  }

  private TopKey topKey(Funnel funnel) {
    QueryBlock block = funnel.block();
    String grouping =
        funnel.keys().isEmpty() ? "" : " GROUP BY " + String.join(", ", funnel.keys());
    String sql =
        "%s SELECT max(n), max(n) / sum(n) FROM (SELECT count(*) AS n %s%s) per_key"
            .formatted(block.with(), block.rows(), grouping);
    return hive.query(sql, row -> new TopKey(row.getLong(1), row.getDouble(2))).get(0);
  }

  private boolean compiles(String sql) {
    return hive.attempt(() -> hive.lines("EXPLAIN " + sql)).isPresent();
  }
}
