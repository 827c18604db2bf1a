package io.unskew.hook;

import static java.util.Objects.requireNonNull;

import io.unskew.driver.Examiner;
import io.unskew.driver.ShuffleOptimizer;
import io.unskew.evidence.ColumnStatistics;
import io.unskew.evidence.EvidenceSource;
import io.unskew.evidence.Hints;
import io.unskew.evidence.NullableKeys;
import io.unskew.evidence.RowWidths;
import io.unskew.evidence.SkewedBy;
import io.unskew.evidence.sample.Deadline;
import io.unskew.evidence.sample.EncryptionZones;
import io.unskew.evidence.sample.FolderSizes;
import io.unskew.evidence.sample.Sampling;
import io.unskew.plan.BucketJoin;
import io.unskew.plan.Shuffle;
import io.unskew.plan.Stage;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.Storage;
import io.unskew.verdict.Reason;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Verdict;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Examines the shuffles of some stages and changes those that are skewed. It never throws. */
final class Probe {
  private final List<Task<?>> tasks;
  private final HiveConf conf;
  private final Settings settings;
  private final Hints hints;
  private final VerdictReporter report;
  private final Deadline deadline = new Deadline();
  private final Set<Shuffle> faulty = new HashSet<>();

  Probe(
      List<Task<?>> tasks, HiveConf conf, Settings settings, Hints hints, VerdictReporter report) {
    this.tasks = tasks;
    this.conf = conf;
    this.settings = settings;
    this.hints = hints;
    this.report = report;
  }

  void cancel() {
    deadline.cancel();
  }

  /** Returns the verdicts that are worth showing. */
  List<Verdict> run(Supplier<Query> describeQuery) {
    long start = System.nanoTime();
    deadline.start(settings.probeLimit);
    List<Verdict> verdicts = new ArrayList<>();
    try {
      examine(describeQuery.get(), verdicts);
      if (deadline.wasMissed() && !deadline.isCancelled()) {
        report.missedTheDeadline(settings.probeLimit);
      }
      report.probeTook(Duration.ofNanos(System.nanoTime() - start));
    } catch (Throwable fault) {
      reportUnlessCancelled("reading the plan", fault);
    }
    verdicts.removeIf(verdict -> !verdict.large && !settings.reportsAll);
    return verdicts;
  }

  private void examine(Query query, List<Verdict> verdicts) throws HiveException, IOException {
    long minRows = settings.limits.minRows;
    Map<Task<?>, List<Shuffle>> shuffles = new LinkedHashMap<>();
    tasks.forEach(task -> shuffles.put(task, Shuffle.worthALook(Stage.of(task).get(), minRows)));
    FolderSizes inputSize = new FolderSizes(conf, query.partitions, deadline);
    try (Sampling sampling =
        new Sampling(conf, query.partitions, query.access, deadline, inputSize)) {
      ShuffleOptimizer optimizer = optimizerFor(query, inputSize, sampling);
      Map<Boolean, List<Shuffle>> byWhetherCurable =
          shuffles.values().stream()
              .flatMap(List::stream)
              .filter(shuffle -> wantsASample(shuffle, optimizer))
              .collect(Collectors.partitioningBy(optimizer::hasARemedy));
      // A shuffle that has no remedy gets only the time that the others leave.
      sampling.gather(requireNonNull(byWhetherCurable.get(true)));
      sampling.gather(requireNonNull(byWhetherCurable.get(false)));
      shuffles.forEach(
          (task, ofTask) -> {
            List<Verdict> ofStage = new ArrayList<>();
            BucketJoin.largeOnesIn(Stage.of(task).get(), minRows)
                .forEach(
                    join ->
                        ofStage.add(
                            Verdict.refused(
                                join, true, Optional.empty(), Reason.of(Refusal.BUCKET_JOIN))));
            Deque<Shuffle> waiting = new ArrayDeque<>(ofTask);
            while (!waiting.isEmpty()) {
              ofStage.add(optimize(waiting.remove(), optimizer, listenerFor(query, waiting)));
            }
            ofStage.forEach(verdict -> report.verdict(verdict, settings.reportsAll));
            verdicts.addAll(ofStage);
            if (query.runs) {
              measure(task, ofStage, query);
            }
          });
    }
  }

  private boolean wantsASample(Shuffle shuffle, ShuffleOptimizer optimizer) {
    try {
      return !settings.stopped && !optimizer.objection(shuffle).isPresent();
    } catch (RuntimeException | LinkageError fault) {
      // Only the first failure of a class names what it lacks.
      report.fault("examining a shuffle", fault);
      faulty.add(shuffle);
      return false;
    }
  }

  private ShuffleOptimizer optimizerFor(Query query, FolderSizes inputSize, Sampling sampling) {
    boolean asksForVerdicts = !query.runs || settings.options.advisesOnly || settings.reportsAll;
    RowWidths widths = new RowWidths(query.partitions);
    QueryContext context =
        new QueryContext(
            conf,
            query.properties,
            settings.limits,
            query.scratch,
            settings.options,
            new Storage(widths, inputSize, new EncryptionZones(conf, deadline)),
            query.runs);
    List<EvidenceSource> cheapestFirst =
        Arrays.asList(
            new NullableKeys(conf),
            new SkewedBy(conf),
            new ColumnStatistics(conf, query.partitions, query.access, settings.limits.minRows),
            sampling);
    return new ShuffleOptimizer(
        context, new Examiner(context, inputSize, widths, cheapestFirst, hints), asksForVerdicts);
  }

  private Verdict optimize(
      Shuffle shuffle, ShuffleOptimizer optimizer, ShuffleOptimizer.Listener listener) {
    if (faulty.contains(shuffle)) {
      return refuse(shuffle, Refusal.FAULT);
    }
    try {
      return settings.stopped
          ? refuse(shuffle, Refusal.STOPPED)
          : optimizer.optimize(shuffle, listener);
    } catch (Throwable fault) {
      reportUnlessCancelled("examining a shuffle", fault);
      return refuse(shuffle, Refusal.FAULT);
    }
  }

  /** Hive cancels a statement by interrupting its thread, which fails whatever that is doing. */
  private void reportUnlessCancelled(String doing, Throwable fault) {
    boolean cancelled = deadline.isCancelled() || Thread.currentThread().isInterrupted();
    for (Throwable cause = fault; cause != null; cause = cause.getCause()) {
      cancelled |= cause instanceof InterruptedException;
    }
    if (!cancelled) {
      report.fault(doing, fault);
    }
  }

  private static Verdict refuse(Shuffle shuffle, Refusal refusal) {
    return Verdict.refused(shuffle.subject(), true, Optional.empty(), Reason.of(refusal));
  }

  private ShuffleOptimizer.Listener listenerFor(Query query, Deque<Shuffle> waiting) {
    return new ShuffleOptimizer.Listener() {
      @Override
      public void changed() throws IOException {
        if (query.runs) {
          OwnJar.shipWith(conf);
        }
      }

      @Override
      public void fellBack(Throwable fault) {
        report.fault("preparing a change", fault, "the next best is used");
      }

      @Override
      public void added(Shuffle shuffle) {
        waiting.addFirst(shuffle);
      }
    };
  }

  private void measure(Task<?> task, List<Verdict> verdicts, Query query) {
    if (verdicts.stream().anyMatch(verdict -> verdict.isRefusedFor(Refusal.FAULT))
        && verdicts.stream().noneMatch(Verdict::isWatched)) {
      return; // After a fault, nothing needless is tried on the stage.
    }
    try {
      LoadReportTask.addAfter(task, verdicts, query.scratch, conf, settings, report);
    } catch (HiveException | IOException | RuntimeException | LinkageError fault) {
      report.fault("preparing to measure the loads", fault, "they are not measured");
    }
  }
}
