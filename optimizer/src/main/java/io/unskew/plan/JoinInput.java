package io.unskew.plan;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.optimizer.MapJoinProcessor;
import org.apache.hadoop.hive.ql.plan.JoinDesc;

/** One side of a shuffle join. */
public final class JoinInput {
  private final Stage stage;
  private final PlanNode node;
  private final JoinDesc join;
  private final int position;
  private final List<Feed> feeds = new ArrayList<>();
  private final Map<Operator<?>, Repeatability> repeatability = new HashMap<>();
  private boolean repeatsRows = true;

  JoinInput(Stage stage, PlanNode node, int position) {
    this.stage = stage;
    this.node = node;
    this.join = (JoinDesc) node.desc();
    this.position = position;
    for (PlanNode sink : stage.sinksFeeding(node, position)) {
      feeds.addAll(new FeedTracer(stage).traceKey(sink));
      repeatability.put(sink.operator(), Repeatability.of(stage, sink));
      repeatsRows &= Repeatability.repeatsRows(stage, sink);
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

  /** The table scans whose rows arrive here, each with what happens to them on the way. */
  public List<Feed> feeds() {
    return feeds;
  }

  /** A copy sends a fixed part of its original's rows, so it repeats as well as that. */
  public Repeatability repeatability(PlanNode sink) {
    return repeatability.getOrDefault(sink.operator(), Collections.max(repeatability.values()));
  }

  /** Whether every attempt gives the sinks the same rows, but for how partial groups are cut. */
  public boolean repeatsRows() {
    return repeatsRows;
  }

  /**
   * Whether a key's rows may be divided among reducers that each get all its other rows. Dividing
   * any other input would repeat the rows that an outer, semi or anti join emits once per key.
   */
  public boolean isSpreadable() {
    return MapJoinProcessor.getBigTableCandidates(join.getConds()).contains(position);
  }

  /** Whether a row that matches nothing still reaches the output. */
  public boolean keepsUnmatchedRows() {
    return JoinKind.seenFrom(join, position).keepsUnmatchedRows();
  }

  public double estimatedRows() {
    double planned = sinks().stream().mapToDouble(PlanNode::estimatedRows).max().orElse(0);
    return planned > 0
        ? planned
        : feeds.stream().mapToDouble(feed -> feed.scan().estimatedRows()).sum();
  }

  /** The tables that drive this input, for the report. */
  public String tableNames() {
    String names =
        feeds.stream().map(feed -> feed.scan().name()).distinct().collect(joining(" + "));
    return names.isEmpty() ? "a subquery" : names;
  }
}
