package io.unskew.cli.explain;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.user.UserError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A statement's plan, as EXPLAIN FORMATTED gives it. */
final class Plan {
  private final JsonNode stages;
  private final List<PlanOperator> operators = new ArrayList<>();

  private Plan(JsonNode stages) {
    this.stages = stages;
    stages.properties().forEach(stage -> readStage(stage.getKey(), stage.getValue()));
  }

  static Plan of(HiveClient hive, String sql) {
    return parse(String.join("", hive.lines("EXPLAIN FORMATTED " + sql)));
  }

  static Plan parse(String json) {
    try {
      return new Plan(new ObjectMapper().readTree(json).path("STAGE PLANS"));
    } catch (JsonProcessingException e) {
      throw new UserError("Hive's EXPLAIN FORMATTED did not return JSON", e);
    }
  }

  Stream<PlanOperator> operators() {
    return operators.stream();
  }

  /** The hook's report on each shuffle. */
  List<JsonNode> hookReports() {
    return stages.findValues("Unskew").stream()
        .flatMap(report -> report.findValues("Shuffle").stream())
        .toList();
  }

  /** The sinks that send rows to a vertex. On MapReduce they are in the same stage. */
  Stream<PlanOperator> sinksInto(String vertex) {
    boolean mapReduce = stages.has(vertex);
    return operators()
        .filter(operator -> operator.is("Reduce Output Operator"))
        .filter(sink -> vertex.equals(mapReduce ? sink.vertex() : sink.text("outputname")));
  }

  boolean isBroadcast(PlanOperator sink) {
    return stages.findValues("Edges:").stream()
        .flatMap(edges -> edges.path(sink.text("outputname")).findParents("parent").stream())
        .anyMatch(
            edge ->
                edge.path("parent").asText().equals(sink.vertex())
                    && edge.path("type").asText().equals("BROADCAST_EDGE"));
  }

  private void readStage(String name, JsonNode stage) {
    readVertex(name, stage.path("Map Reduce"));
    readTree(name, stage.path("Fetch Operator").path("Processor Tree:"), null);
    stage
        .path("Tez")
        .path("Vertices:")
        .properties()
        .forEach(vertex -> readVertex(vertex.getKey(), vertex.getValue()));
  }

  private void readVertex(String name, JsonNode vertex) {
    Stream.of("Map Operator Tree:", "Reduce Operator Tree:")
        .flatMap(tree -> vertex.findValues(tree).stream())
        .forEach(tree -> readTree(name, tree, null));
  }

  /** One operator is an object with its kind as the only key; several are an array of those. */
  private void readTree(String vertex, JsonNode tree, @Nullable PlanOperator parent) {
    if (tree.isArray()) {
      tree.forEach(branch -> readTree(vertex, branch, parent));
    }
    for (Map.Entry<String, JsonNode> node : tree.properties()) {
      PlanOperator operator = new PlanOperator(vertex, node.getKey(), node.getValue(), parent);
      operators.add(operator);
      readTree(vertex, node.getValue().path("children"), operator);
    }
  }
}
