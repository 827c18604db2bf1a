package io.unskew.cli.doctor;

import io.unskew.cli.hive.TableInfo;
import java.util.ArrayList;
import java.util.List;

/** What a layout keeps and loses for the queries that read the table. */
record LayoutCosts(TableInfo table, Layout layout) {
  List<String> all() {
    List<String> costs =
        new ArrayList<>(List.of("Bucket pruning: " + pruning(), "Bucket joins: " + joins()));
    if (table.isExternal() && layout.salt() == null) {
      costs.add(
          "Hive joins an external table by its buckets only with hive.disable.unsafe.external.table.operations=false.");
    }
    if (layout.apart() != null) {
      costs.add(
          "Writers must send the special keys to the second table. The view shows all rows; only queries on the bucketed table itself get bucket joins.");
    }
    if (layout.salt() != null) {
      costs.add("Writers must fill the salt column, and SELECT * returns it.");
    }
    if (LayoutDdl.keptFormat(table).isEmpty()) {
      costs.add("The new table is ORC, which the present one is not.");
    }
    return costs;
  }

  private String pruning() {
    List<String> key = layout.bucketing().columns();
    if (key.size() == 1) {
      return "works for = and IN on " + key.get(0) + ", with hive.tez.bucket.pruning=true.";
    }
    return (table.bucketColumns().size() == 1 ? "lost" : "none")
        + ", since Hive prunes only tables with one bucket column.";
  }

  private String joins() {
    Bucketing next = layout.bucketing();
    String key = String.join(" and ", next.columns());
    return switch (layout.kind()) {
      case SALT -> "none, since no other table has the salt.";
      case COMPOSITE_KEY -> "only for joins on " + key + " together.";
      case SAME_KEY, KEYS_APART -> "work on " + key + "." + partners(next);
    };
  }

  private String partners(Bucketing next) {
    Bucketing now = Bucketing.declaredBy(table);
    if (!now.columns().equals(next.columns())) {
      return "";
    }
    if (now.version() != next.version()) {
      return " A sort-merge join needs the other table on bucketing_version "
          + next.version()
          + " too.";
    }
    return now.count() % next.count() == 0 || next.count() % now.count() == 0
        ? ""
        : " Its buckets no longer pair up with those of tables that have " + now.count() + ".";
  }
}
