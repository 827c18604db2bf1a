package io.unskew.remedy.split.task;

import io.unskew.balance.TaskAssignment;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.apache.tez.dag.api.EdgeManagerPluginContext;
import org.apache.tez.dag.api.EdgeManagerPluginDescriptor;
import org.apache.tez.dag.api.EdgeManagerPluginOnDemand;
import org.apache.tez.dag.api.EdgeProperty;
import org.apache.tez.dag.api.UserPayload;
import org.jspecify.annotations.Nullable;

/**
 * The edge from one source vertex, on which each task reads its {@link TaskAssignment}. All routing
 * is in the payload, which Tez gives back to a restarted application master.
 */
public final class SplitEdge extends EdgeManagerPluginOnDemand {
  private static final int NUMBERS_OF_A_TASK = 4;

  private IntBuffer table = IntBuffer.allocate(0);

  public SplitEdge(EdgeManagerPluginContext context) {
    super(context);
  }

  /** The members of a union are one input, in which this vertex's tasks begin at {@code offset}. */
  static EdgeProperty replacing(
      EdgeProperty edge,
      int lanes,
      List<TaskAssignment> shares,
      int input,
      int offset,
      int sourceTasks) {
    ByteBuffer payload =
        ByteBuffer.allocate(Integer.BYTES * (1 + NUMBERS_OF_A_TASK * shares.size()));
    IntBuffer numbers = payload.asIntBuffer().put(lanes);
    IntUnaryOperator own = task -> Math.max(0, Math.min(sourceTasks, task - offset));
    for (TaskAssignment share : shares) {
      numbers
          .put(share.firstLane)
          .put(share.lanes)
          .put(own.applyAsInt(share.from[input]))
          .put(own.applyAsInt(share.to[input]));
    }
    return EdgeProperty.create(
        EdgeManagerPluginDescriptor.create(SplitEdge.class.getName())
            .setUserPayload(UserPayload.create(payload)),
        edge.getDataSourceType(),
        edge.getSchedulingType(),
        edge.getEdgeSource(),
        edge.getEdgeDestination());
  }

  @Override
  public void initialize() {
    table = getContext().getUserPayload().getPayload().asIntBuffer();
  }

  private int firstLane(int task) {
    return table.get(1 + NUMBERS_OF_A_TASK * task);
  }

  private int lanes(int task) {
    return table.get(2 + NUMBERS_OF_A_TASK * task);
  }

  private int from(int task) {
    return table.get(3 + NUMBERS_OF_A_TASK * task);
  }

  private int to(int task) {
    return table.get(4 + NUMBERS_OF_A_TASK * task);
  }

  private boolean reads(int task, int source) {
    return source >= from(task) && source < to(task);
  }

  /** A task's inputs are numbered by source, and then by lane. */
  private int firstInput(int task, int source) {
    return (source - from(task)) * lanes(task);
  }

  @Override
  public void prepareForRouting() {}

  @Override
  public int getNumSourceTaskPhysicalOutputs(int source) {
    return table.get(0);
  }

  @Override
  public int getNumDestinationTaskPhysicalInputs(int task) {
    return firstInput(task, to(task));
  }

  @Override
  public int getNumDestinationConsumerTasks(int source) {
    return (int)
        IntStream.range(0, table.limit() / NUMBERS_OF_A_TASK)
            .filter(task -> reads(task, source))
            .count();
  }

  @Override
  public int routeInputErrorEventToSource(int task, int input) {
    return from(task) + input / lanes(task);
  }

  @Override
  public @Nullable EventRouteMetadata routeDataMovementEventToDestination(
      int source, int lane, int task) {
    int place = lane - firstLane(task);
    return reads(task, source) && place >= 0 && place < lanes(task)
        ? EventRouteMetadata.create(1, new int[] {firstInput(task, source) + place})
        : null;
  }

  @Override
  public @Nullable CompositeEventRouteMetadata routeCompositeDataMovementEventToDestination(
      int source, int task) {
    return reads(task, source)
        ? CompositeEventRouteMetadata.create(lanes(task), firstInput(task, source), firstLane(task))
        : null;
  }

  @Override
  public @Nullable EventRouteMetadata routeInputSourceTaskFailedEventToDestination(
      int source, int task) {
    return reads(task, source)
        ? EventRouteMetadata.create(
            lanes(task),
            IntStream.range(firstInput(task, source), firstInput(task, source + 1)).toArray())
        : null;
  }
}
