package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.stream.Stream;

/** The scanned columns from which the plan makes a value, as far as they can be told. */
public final class Lineage {
  static final Lineage NONE = new Lineage(emptyList(), emptyList(), false);

  public final List<Column> columns;

  /** The scans from whose rows something {@link Opaque} makes a part of the value. */
  public final List<Scan> opaqueOver;

  /** False if the value is a table's column as it is. */
  public final boolean isComputed;

  /** A column of a scanned table. */
  public static final class Column {
    public final Scan scan;
    public final String name;

    private Column(Scan scan, String name) {
      this.scan = scan;
      this.name = name;
    }
  }

  private Lineage(List<Column> columns, List<Scan> opaqueOver, boolean isComputed) {
    this.columns = columns;
    this.opaqueOver = opaqueOver;
    this.isComputed = isComputed;
  }

  static Lineage of(Scan scan, String column) {
    return new Lineage(singletonList(new Column(scan, column)), emptyList(), false);
  }

  Lineage computed() {
    return new Lineage(columns, opaqueOver, true);
  }

  Lineage opaqueIn(Scan scan) {
    return plus(new Lineage(emptyList(), singletonList(scan), true));
  }

  Lineage plus(Lineage other) {
    return new Lineage(
        Stream.concat(columns.stream(), other.columns.stream()).collect(toList()),
        Stream.concat(opaqueOver.stream(), other.opaqueOver.stream()).collect(toList()),
        isComputed || other.isComputed);
  }
}
