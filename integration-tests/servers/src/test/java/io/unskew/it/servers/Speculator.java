package io.unskew.it.servers;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.tez.dag.api.oldrecords.TaskState;
import org.apache.tez.dag.app.dag.Vertex;
import org.apache.tez.dag.history.DAGHistoryEvent;
import org.apache.tez.dag.history.events.TaskAttemptStartedEvent;
import org.apache.tez.dag.history.logging.HistoryLoggingService;
import org.apache.tez.dag.records.TezTaskAttemptID;

/**
 * Has Tez add a speculative attempt to each slow stitch, and to each slow scan that feeds a
 * shuffle. It stands in for {@code tez.am.speculation.enabled}, under which Hive 4 refuses to
 * commit any result.
 */
public final class Speculator extends HistoryLoggingService {
  public Speculator() {
    super(Speculator.class.getSimpleName());
  }

  @Override
  public void handle(DAGHistoryEvent event) {
    if (event.getHistoryEvent() instanceof TaskAttemptStartedEvent started) {
      TezTaskAttemptID attempt = started.getTaskAttemptID();
      Vertex vertex = appContext.getCurrentDAG().getVertex(attempt.getVertexID());
      boolean feedsAShuffle =
          vertex.getName().startsWith("Map") && vertex.getOutputVerticesCount() > 0;
      if (attempt.getId() == 0 && (feedsAShuffle || vertex.getName().endsWith("Stitch"))) {
        CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS)
            .execute(
                () -> {
                  if (vertex.getTask(attempt.getTaskID()).getState() == TaskState.RUNNING) {
                    vertex.scheduleSpeculativeTask(attempt.getTaskID());
                  }
                });
      }
    }
  }
}
