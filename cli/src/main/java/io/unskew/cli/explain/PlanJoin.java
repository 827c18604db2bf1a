package io.unskew.cli.explain;

import io.unskew.cli.hive.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A join in the plan, of any kind. */
record PlanJoin(PlanOperator operator, Kind kind, List<Input> inputs) {
  enum Kind {
    SHUFFLE("shuffle join"),
    MAP("map join"),
    BUCKET_MAP("bucket map join"),
    SORT_MERGE("sort-merge bucket join");

    private final String label;

    Kind(String label) {
      this.label = label;
    }

    String label() {
      return label;
    }

    boolean isMapJoin() {
      return this == MAP || this == BUCKET_MAP;
    }
  }

  /** An input that comes straight from a table, with its keys in terms of that table's columns. */
  record Input(TableName table, List<String> keys) {}

  static List<PlanJoin> allIn(Plan plan) {
    return plan.operators()
        .filter(
            operator ->
                operator.kind().endsWith("Join Operator") && operator.json().has("condition map:"))
        .map(operator -> new PlanJoin(operator, kindOf(operator), inputs(plan, operator)))
        .toList();
  }

  private static Kind kindOf(PlanOperator join) {
    if (join.parent() == null || join.text("DynamicPartitionHashJoin").equals("true")) {
      return Kind.SHUFFLE;
    }
    if (join.is("Map Join Operator")) {
      return join.text("BucketMapJoin").equals("true") ? Kind.BUCKET_MAP : Kind.MAP;
    }
    return join.root().isScan() ? Kind.SORT_MERGE : Kind.SHUFFLE;
  }

  private static List<Input> inputs(Plan plan, PlanOperator join) {
    List<Input> inputs = new ArrayList<>();
    Set<String> hashed = new HashSet<>();
    join.json().path("input vertices:").forEach(vertex -> hashed.add(vertex.asText()));
    if (join.root().isScan()) {
      join.json().path("keys:").properties().stream()
          .filter(side -> !join.json().path("input vertices:").has(side.getKey()))
          .limit(1)
          .forEach(streamed -> inputs.add(input(join, streamed.getValue().asText())));
    }
    plan.sinksInto(join.vertex())
        .filter(
            sink ->
                hashed.contains(sink.vertex())
                    || (join.parent() == null && !plan.isBroadcast(sink)))
        .filter(sink -> sink.root().isScan())
        .forEach(sink -> inputs.add(input(sink, sink.text("key expressions"))));
    return inputs;
  }

  private static Input input(PlanOperator consumer, String keys) {
    return new Input(
        consumer.root().table(),
        PlanOperator.expressions(keys).stream().map(consumer::inTableColumns).toList());
  }
}
