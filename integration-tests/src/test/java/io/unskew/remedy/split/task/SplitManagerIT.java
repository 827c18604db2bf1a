package io.unskew.remedy.split.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.balance.SplitConstraints;
import io.unskew.embedded.StagesAFault;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.tez.dag.api.EdgeProperty;
import org.apache.tez.dag.api.UserPayload;
import org.apache.tez.dag.api.VertexManagerPluginContext;
import org.apache.tez.dag.api.event.VertexState;
import org.apache.tez.dag.api.event.VertexStateUpdate;
import org.apache.tez.runtime.api.TaskAttemptIdentifier;
import org.junit.jupiter.api.Test;

/** The faults that a real application master cannot be made to meet. */
class SplitManagerIT {
  private int tasks = 1000;
  private int scheduled;

  /** As in a pooled session whose master holds another build of the jar. */
  @Test
  @StagesAFault
  void startsHivesTasksAndNotOneForEachLaneIfItCannotReadItsOrders() throws IOException {
    SplitConstraints constraints = new SplitConstraints();
    constraints.partitions = 4;
    constraints.lanes = 250;
    byte[] orders =
        new SplitManagerConfig(
                constraints, new String[][] {{"Map 1"}}, 1, new Path("note"), Map.of())
            .manager()
            .getUserPayload()
            .deepCopyAsArray();
    orders[0]++;
    SplitManager manager =
        new SplitManager(masterWith(UserPayload.create(ByteBuffer.wrap(orders))));

    manager.initialize();
    manager.onVertexStarted(List.<TaskAttemptIdentifier>of());
    manager.onVertexStateUpdated(new VertexStateUpdate("Map 1", VertexState.CONFIGURED));

    assertThat(scheduled).isEqualTo(4);
  }

  /** Its only source has no tasks, so there is nothing to wait for. */
  private VertexManagerPluginContext masterWith(UserPayload orders) {
    EdgeProperty shuffle =
        EdgeProperty.create(
            EdgeProperty.DataMovementType.SCATTER_GATHER,
            EdgeProperty.DataSourceType.PERSISTED,
            EdgeProperty.SchedulingType.SEQUENTIAL,
            null,
            null);
    return (VertexManagerPluginContext)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {VertexManagerPluginContext.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "getUserPayload" -> orders;
                  case "getVertexName" -> "Reducer 2";
                  case "getInputVertexEdgeProperties" -> Map.of("Map 1", shuffle);
                  case "getVertexNumTasks" -> arguments[0].equals("Map 1") ? 0 : tasks;
                  case "reconfigureVertex" -> tasks = (int) arguments[0];
                  case "scheduleTasks" -> scheduled = ((List<?>) arguments[0]).size();
                  default -> null;
                });
  }
}
