package io.unskew.cli.doctor;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.doctor.Layout.Kind;
import io.unskew.cli.hive.HiveClient.Column;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.terminal.Text;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Chooses the layouts that are worth a trial, the cheapest for the table's readers first. */
record Candidates(TableInfo table, KeySummary key, FileProfile files, Request request) {
  private static final int MOST_COMPOSITES = 4;
  private static final int SALTS_PER_BUCKET = 256;

  /** Murmur3 hashes other types by their buffer, which can differ for equal values. */
  private static final Set<String> HASHABLE =
      Set.of(
          "tinyint",
          "smallint",
          "int",
          "bigint",
          "string",
          "varchar",
          "char",
          "date",
          "float",
          "double");

  List<Layout> all() {
    Bucketing base = new Bucketing(key.bucketing().columns(), fittingCount(), 2);
    List<Layout> layouts = new ArrayList<>();
    sameKey(base)
        .forEach(
            b ->
                layouts.add(
                    new Layout(Kind.SAME_KEY, b.count() + " buckets, version " + b.version(), b)));
    keysApart(base).ifPresent(layouts::add);
    for (String other : otherColumns().stream().limit(MOST_COMPOSITES).toList()) {
      layouts.add(
          new Layout(Kind.COMPOSITE_KEY, "composite key with " + other, base.withColumn(other)));
    }
    salted(base).ifPresent(layouts::add);
    return layouts;
  }

  /**
   * The present count, halved or doubled until the files have a good size, which keeps it a
   * multiple or a divisor of other tables' counts. A table smaller than one good file keeps it.
   */
  int fittingCount() {
    if (request.buckets() != null) {
      return request.buckets();
    }
    int count = key.bucketing().count();
    if (files.bytes() >= request.goodFileBytes()) {
      double goodFiles = (double) files.bytes() / files.partitions() / request.goodFileBytes();
      while (count > 4 * goodFiles && count % 2 == 0 && count > 2) {
        count /= 2;
      }
      while (count < goodFiles / 2 && 2 * count <= Bucketing.MOST) {
        count *= 2;
      }
    }
    return count;
  }

  private Stream<Bucketing> sameKey(Bucketing base) {
    List<Bucketing> tries = new ArrayList<>(List.of(base));
    if (base.count() >= 4) {
      tries.add(base.withCount(base.count() / 2));
    }
    tries.add(base.withCount(2 * base.count()));
    if (key.bucketing().version() == 1) {
      // A prime breaks a stride under version 1. Murmur3 gains nothing from one.
      tries.add(
          key.bucketing()
              .withCount(BigInteger.valueOf(base.count()).nextProbablePrime().intValue()));
    }
    return tries.stream().filter(other -> !key.declared() || !other.equals(key.bucketing()));
  }

  private Optional<Layout> keysApart(Bucketing base) {
    List<KeyCount> special = key.specialKeys();
    if (special.isEmpty()) {
      return Optional.empty();
    }
    List<Column> columns =
        base.columns().stream().map(name -> table.column(name).orElseThrow()).toList();
    String apart = special.stream().map(value -> value.condition(columns)).collect(joining(" OR "));
    return Optional.of(
        new Layout(
            Kind.KEYS_APART,
            Text.count(special.size(), "special key") + " set apart",
            base,
            apart,
            null));
  }

  /** The salt comes from the row, never from rand(), so that a rerun task writes the same files. */
  private Optional<Layout> salted(Bucketing base) {
    if (otherColumns().isEmpty()) {
      return Optional.empty();
    }
    String name = "salt";
    while (table.allColumns().stream().map(Column::name).anyMatch(name::equals)) {
      name += "_";
    }
    String salt =
        "pmod(murmur_hash(%s), %d)"
            .formatted(Sql.names(otherColumns()), SALTS_PER_BUCKET * base.count());
    return Optional.of(new Layout(Kind.SALT, "a salt column", base.withColumn(name), null, salt));
  }

  /** Those named like ids first, since they tend to have the most values. */
  private List<String> otherColumns() {
    return table.columns().stream()
        .filter(column -> HASHABLE.contains(column.baseType()))
        .map(Column::name)
        .filter(name -> !key.bucketing().columns().contains(name))
        .sorted(Comparator.comparing(name -> !name.endsWith("id")))
        .toList();
  }
}
