package io.unskew.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.ql.optimizer.MapJoinProcessor;
import org.apache.hadoop.hive.ql.plan.JoinDesc;

/** One side of a shuffle join. */
public final class JoinInput {
  private final JoinDesc join;
  private final int position;
  private final List<PlanNode> sinks;
  private final List<Feed> feeds = new ArrayList<>();
  private final Map<PlanNode, Repeatability> repeatability = new HashMap<>();
  private final Set<PlanNode> repeatingSinks = new HashSet<>();

  JoinInput(Stage stage, JoinDesc join, int position, List<PlanNode> sinks) {
    this.join = join;
    this.position = position;
    this.sinks = sinks;
    for (PlanNode sink : sinks) {
      feeds.addAll(new FeedTracer(stage).traceKey(sink));
      repeatability.put(sink, Repeatability.of(stage, sink));
      if (Repeatability.repeatsRows(stage, sink)) {
        repeatingSinks.add(sink);
      }
    }
  }

  public int position() {
    return position;
  }

  /** One sink, or one for each member of a UNION ALL. */
  public List<PlanNode> sinks() {
    return sinks;
  }

  /** The table scans whose rows arrive here, each with what happens to them on the way. */
  public List<Feed> feeds() {
    return feeds;
  }

  public Repeatability repeatability(PlanNode sink) {
    return requireNonNull(repeatability.get(sink));
  }

  /** Whether every attempt gives the sink the same rows, but for how partial groups are cut. */
  public boolean repeatsRowsOf(PlanNode sink) {
    return repeatingSinks.contains(sink);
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
    double planned = sinks.stream().mapToDouble(PlanNode::estimatedRows).max().orElse(0);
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
