package io.unskew.plan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;

/** One input of a shuffle: a side of a join, or all the rows of another consumer. */
public final class ShuffleInput {
  private final Stage stage;
  private final PlanNode node;

  private final int position;
  private final UpstreamChanges upstream;
  private final List<ScanProgram> programs = new ArrayList<>();
  private final Map<Operator<?>, Determinism> determinism = new HashMap<>();
  private final List<Operator<?>> windowsBefore = new ArrayList<>();
  private boolean repeatsRows = true;
  private boolean repeatsKeys = true;

  ShuffleInput(
      Stage stage, PlanNode node, int position, Consumer consumer, UpstreamChanges upstream) {
    this.upstream = upstream;
    this.stage = stage;
    this.node = node;

    this.position = position;
    for (PlanNode sink : stage.sinksFeeding(node, position)) {
      programs.addAll(new ScanProgramTracer(stage).traceKey(sink, consumer));
      determinism.put(sink.operator(), Determinism.of(stage, sink));
      repeatsRows &= Determinism.repeatsRows(stage, sink, windowsBefore::add);
      repeatsKeys &= RepeatableKeys.reach(stage, sink);
    }
  }

  public int position() {
    return position;
  }

  /**
   * One sink, or one for each member of a union. They are looked up anew, since a change to an
   * earlier join adds a copy of its sink, or puts one in its place.
   */
  public List<PlanNode> sinks() {
    return stage.sinksFeeding(node, position);
  }

  public boolean isUnion() {
    return sinks().size() != 1 || upstream.isCopied(sinks().get(0).work());
  }

  /** The functions on the way here whose values may differ between attempts. */
  public Stream<String> impureCalls() {
    return sinks().stream().flatMap(sink -> Determinism.impureCallsAbove(stage, sink)).distinct();
  }

  /** The table scans whose rows arrive here, each with what happens to them on the way. */
  public List<ScanProgram> programs() {
    return programs;
  }

  /** A copy sends a fixed part of its original's rows, so it repeats as well as that. */
  public Determinism determinism(PlanNode sink) {
    return determinism.getOrDefault(sink.operator(), Collections.max(determinism.values()));
  }

  /** Whether every attempt gives the sinks the same rows, but for how partial groups are cut. */
  public boolean repeatsRows() {
    return repeatsRows && windowsBefore.stream().allMatch(upstream::isDeterministic);
  }

  /** Whether every attempt gives the sinks the same whole keys, whatever the other columns hold. */
  public boolean repeatsKeys() {
    return repeatsKeys || repeatsRows();
  }

  public double estimatedRows() {
    double planned = sinks().stream().mapToDouble(PlanNode::estimatedRows).max().orElse(0);
    return planned > 0
        ? planned
        : programs.stream().mapToDouble(program -> program.scan().estimatedRows()).sum();
  }

  /** The rows of all tables that it reads, which no filter, aggregate or lookup can make more. */
  public double scannedRows() {
    return programs.stream()
        .flatMap(program -> program.withLookups().stream())
        .mapToDouble(program -> program.scan().estimatedRows())
        .sum();
  }

  public boolean isFiltered() {
    return programs.stream().anyMatch(ScanProgram::isFiltered);
  }

  /** The tables that drive this input, for the report. */
  public String tableNames() {
    String names =
        programs.stream().map(program -> program.scan().name()).distinct().collect(joining(" + "));
    return names.isEmpty() ? "a subquery" : names;
  }

  List<String> keyColumnNames() {
    return programs.stream()
        .limit(1)
        .flatMap(program -> program.keySlots().stream().map(program::lineageOf))
        .flatMap(part -> part.columns.stream())
        .map(column -> column.name)
        .distinct()
        .collect(toList());
  }
}
