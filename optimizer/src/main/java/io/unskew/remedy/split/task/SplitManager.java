package io.unskew.remedy.split.task;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.ShuffleStats;
import io.unskew.balance.SourceTaskStats;
import io.unskew.balance.SplitPlanner;
import io.unskew.balance.TaskAssignment;
import io.unskew.verdict.Refusal;
import java.io.IOError;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Timer;
import java.util.TimerTask;
import java.util.stream.IntStream;
import org.apache.tez.dag.api.EdgeProperty;
import org.apache.tez.dag.api.InputDescriptor;
import org.apache.tez.dag.api.VertexManagerPlugin;
import org.apache.tez.dag.api.VertexManagerPluginContext;
import org.apache.tez.dag.api.VertexManagerPluginContext.ScheduleTaskRequest;
import org.apache.tez.dag.api.event.VertexState;
import org.apache.tez.dag.api.event.VertexStateUpdate;
import org.apache.tez.runtime.api.Event;
import org.apache.tez.runtime.api.TaskAttemptIdentifier;
import org.apache.tez.runtime.api.events.VertexManagerEvent;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs in the application master, in the place of Tez's own manager of a reducer vertex. It starts
 * the reducers early if the source tasks' counts look even. Otherwise it waits for all counts, and
 * gives the vertex the tasks that {@link SplitPlanner} decides on.
 *
 * <p>An exception here would fail the query. So whatever goes wrong, it starts the tasks of Hive's
 * own plan.
 */
public final class SplitManager extends VertexManagerPlugin {
  private static final Logger LOG = LoggerFactory.getLogger(SplitManager.class);

  private static final long MILLIS_FOR_A_LATE_COUNT = 3000;

  private final Sources sources;
  private @Nullable SplitManagerConfig config;
  private boolean started;
  private boolean waitsForAll;
  private @Nullable Timer patience;
  private boolean waitedEnough;
  private boolean released;

  public SplitManager(VertexManagerPluginContext context) {
    super(context);
    sources = new Sources(context);
  }

  @Override
  public synchronized void initialize() {
    try {
      config = SplitManagerConfig.in(getContext().getUserPayload());
    } catch (IOException | ClassNotFoundException | RuntimeException | LinkageError fault) {
      warn(fault);
    }
    getContext().vertexReconfigurationPlanned();
  }

  @Override
  public synchronized void onVertexStarted(@Nullable List<TaskAttemptIdentifier> ended) {
    for (String source : getContext().getInputVertexEdgeProperties().keySet()) {
      getContext().registerForVertexStateUpdates(source, EnumSet.of(VertexState.CONFIGURED));
    }
    if (ended != null) {
      ended.forEach(sources::ended);
    }
    started = true;
    releaseIfReady();
  }

  @Override
  public synchronized void onVertexStateUpdated(VertexStateUpdate update) {
    sources.configured(update.getVertexName());
    releaseIfReady();
  }

  @Override
  public synchronized void onSourceTaskCompleted(TaskAttemptIdentifier attempt) {
    sources.ended(attempt);
    releaseIfReady();
  }

  @Override
  public synchronized void onVertexManagerEventReceived(VertexManagerEvent event) {
    if (!released && event.getProducerAttemptIdentifier() != null) {
      Optional.ofNullable(event.getUserPayload())
          .flatMap(SourceTaskStats::in)
          .ifPresent(count -> sources.counted(event.getProducerAttemptIdentifier(), count));
      releaseIfReady();
    }
  }

  @Override
  public void onRootVertexInitialized(
      String input, InputDescriptor descriptor, List<Event> events) {}

  private void releaseIfReady() {
    SplitManagerConfig given = config;
    if (!started || released || sources.progress() < (given == null ? 1 : given.startAt)) {
      return;
    }
    // Without the counts, any shuffle looks even.
    if (given != null && (waitsForAll || sources.countedPart() < given.startAt) && !hasHeardAll()) {
      return;
    }
    try {
      if (given == null) {
        routeAsHiveWould();
      } else if (!decideAndReroute(given)) {
        waitsForAll = true;
        return;
      }
    } catch (RuntimeException | LinkageError fault) {
      // Tez takes no edge of ours, so each lane keeps its task. They are at most Hive's limit.
      warn(fault);
    }
    released = true;
    sources.forgetCounts();
    getContext().doneReconfiguringVertex();
    getContext()
        .scheduleTasks(
            IntStream.range(0, ownTasks())
                .mapToObj(task -> ScheduleTaskRequest.create(task, null))
                .collect(toList()));
  }

  /** A task's count can come after the news of its end. But no count is worth a job that hangs. */
  private boolean hasHeardAll() {
    if (sources.progress() < 1) {
      return false;
    }
    if (patience == null && sources.countedPart() < 1) {
      patience = new Timer("Unskew", true);
      patience.schedule(
          new TimerTask() {
            @Override
            public void run() {
              stopWaiting();
            }
          },
          MILLIS_FOR_A_LATE_COUNT);
    }
    return waitedEnough || sources.countedPart() >= 1;
  }

  private synchronized void stopWaiting() {
    requireNonNull(patience).cancel();
    waitedEnough = true;
    releaseIfReady();
  }

  private int ownTasks() {
    return getContext().getVertexNumTasks(getContext().getVertexName());
  }

  /** False while it looks skewed and some counts are still to come. */
  private boolean decideAndReroute(SplitManagerConfig given) {
    try {
      Optional<List<TaskAssignment>> shares = decide(given);
      shares.ifPresent(tasks -> reroute(given.sources, tasks));
      return shares.isPresent();
    } catch (IOException | RuntimeException | LinkageError fault) {
      warn(fault);
      withdrawTheNote(given);
      routeAsHiveWould();
      return true;
    }
  }

  private Optional<List<TaskAssignment>> decide(SplitManagerConfig given) throws IOException {
    int[] sourceTasks = tasksOf(given.sources);
    SplitDecisionFile note = given.note();
    Optional<SplitPlanner.Decision> earlier =
        getContext().getDAGAttemptNumber() > 1
            ? note.decision(sourceTasks.length)
            : Optional.empty();
    if (earlier.isPresent()) {
      return Optional.of(stretched(earlier.get().shares, sourceTasks));
    }
    SplitPlanner cuts =
        new SplitPlanner(
            new ShuffleStats(
                Arrays.stream(given.sources).map(sources::countsOf).collect(toList()),
                given.constraints),
            given.constraints);
    if (cuts.isSkewed() && !hasHeardAll()) {
      return Optional.empty();
    }
    SplitPlanner.Decision decision = cuts.decide();
    try {
      note.write(decision);
    } catch (IOException unwritten) {
      warn(unwritten);
      withdrawTheNote(given);
      decision = cuts.asHiveWould(Refusal.FAULT);
    }
    return Optional.of(decision.shares);
  }

  private int[] tasksOf(String[][] inputs) {
    return Arrays.stream(inputs)
        .mapToInt(input -> Arrays.stream(input).mapToInt(sources::tasks).sum())
        .toArray();
  }

  /** The server would report a split that did not happen. */
  private void withdrawTheNote(SplitManagerConfig given) {
    try {
      given.note().withdraw();
    } catch (IOException | RuntimeException | LinkageError fault) {
      if (given.constraints.keepsHivesFiles) {
        // It would also stitch files that do not belong together, so the query must fail.
        throw new IOError(fault);
      }
      warn(fault);
    }
  }

  /** Puts each partition's lanes together again. It needs neither the config nor the counts. */
  private void routeAsHiveWould() {
    String[][] all = {sources.shuffling().toArray(String[]::new)};
    reroute(
        all,
        SplitPlanner.hivesShares(
            ownTasks(), SplitManagerConfig.lanesIn(getContext().getUserPayload()), tasksOf(all)));
  }

  /**
   * A master that starts afresh may have cut a table into more tasks, which the last ranges then
   * take.
   */
  private static List<TaskAssignment> stretched(List<TaskAssignment> shares, int[] sourceTasks) {
    for (int i = 0; i < sourceTasks.length; i++) {
      int input = i;
      int end = shares.stream().mapToInt(share -> share.to[input]).max().orElse(0);
      shares.stream()
          .filter(share -> share.to[input] == end)
          .forEach(share -> share.to[input] = Math.max(end, sourceTasks[input]));
    }
    return shares;
  }

  private void reroute(String[][] inputs, List<TaskAssignment> shares) {
    int lanes = ownTasks();
    if (shares.size() == lanes
        && IntStream.range(0, lanes).allMatch(task -> shares.get(task).firstLane == task)) {
      return;
    }
    Map<String, EdgeProperty> edges = new HashMap<>();
    for (int input = 0; input < inputs.length; input++) {
      int offset = 0;
      for (String source : inputs[input]) {
        EdgeProperty edge = requireNonNull(getContext().getInputVertexEdgeProperties().get(source));
        edges.put(
            source, SplitEdge.replacing(edge, lanes, shares, input, offset, sources.tasks(source)));
        offset += sources.tasks(source);
      }
    }
    getContext().reconfigureVertex(shares.size(), null, edges);
  }

  private void warn(Throwable fault) {
    LOG.warn("Unskew met a fault, so {} keeps Hive's routing", getContext().getVertexName(), fault);
  }
}
