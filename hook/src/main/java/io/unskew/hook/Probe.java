package io.unskew.hook;

import static java.util.stream.Collectors.toList;

import io.unskew.JoinOptimizer;
import io.unskew.Verdict;
import io.unskew.evidence.ColumnStatistics;
import io.unskew.evidence.EvidenceSource;
import io.unskew.evidence.Hints;
import io.unskew.evidence.NullableKeys;
import io.unskew.evidence.RowWidths;
import io.unskew.evidence.Sampling;
import io.unskew.evidence.SkewedBy;
import io.unskew.plan.Guards;
import io.unskew.plan.Refusal;
import io.unskew.plan.ShuffleJoin;
import io.unskew.plan.Stage;
import io.unskew.sample.Deadline;
import io.unskew.sample.FolderSizes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.hive.conf.HiveConf;

/** Examines the joins of some stages and rewrites those that are skewed. It never throws. */
final class Probe {
  private final List<Stage> stages;
  private final HiveConf conf;
  private final Settings settings;
  private final Hints hints;
  private final Report report;
  private final Deadline deadline;

  Probe(List<Stage> stages, HiveConf conf, Settings settings, Hints hints, Report report) {
    this.stages = stages;
    this.conf = conf;
    this.settings = settings;
    this.hints = hints;
    this.report = report;
    this.deadline = new Deadline();
  }

  void cancel() {
    deadline.cancel();
  }

  /** Returns the verdicts that are worth showing. */
  List<Verdict> run(Supplier<Query> describeQuery) {
    long start = System.nanoTime();
    deadline.start(settings.probeLimit);
    List<Verdict> shown = new ArrayList<>();
    try {
      Query query = describeQuery.get();
      FolderSizes inputSize = new FolderSizes(conf, query.partitions, deadline);
      Guards guards = new Guards(conf, query.properties, settings.jarIsOnLlap);
      List<ShuffleJoin> joins = new ArrayList<>();
      stages.forEach(stage -> joins.addAll(ShuffleJoin.allIn(stage)));
      try (Sampling sampling =
          new Sampling(conf, query.partitions, query.access, deadline, inputSize)) {
        sampling.gather(joins.stream().filter(join -> mayChange(join, guards)).collect(toList()));
        JoinOptimizer optimizer = optimizerFor(query, guards, inputSize, sampling);
        for (ShuffleJoin join : joins) {
          Verdict verdict = optimize(join, optimizer, query);
          boolean matters = verdict.isLarge() || settings.reportsAll;
          report.verdict(verdict, conf, query.runs, settings.reportsAll);
          if (matters) {
            shown.add(verdict);
          }
        }
      }
      if (deadline.wasMissed() && !deadline.isCancelled()) {
        report.warn(
            "sampling was cut short after "
                + settings.probeLimit.toMillis()
                + " ms ("
                + Setting.PROBE_MILLIS.name()
                + "); the evidence gathered so far was used");
      }
      report.probeTook(Duration.ofNanos(System.nanoTime() - start));
    } catch (Throwable fault) {
      report.fault("reading the plan", fault);
    }
    return shown;
  }

  private boolean mayChange(ShuffleJoin join, Guards guards) {
    try {
      return !settings.stopped && !guards.objection(join).isPresent();
    } catch (RuntimeException | LinkageError reportedWhenExamined) {
      return false;
    }
  }

  private JoinOptimizer optimizerFor(
      Query query, Guards guards, FolderSizes inputSize, Sampling sampling) {
    List<EvidenceSource> cheapestFirst =
        Arrays.asList(
            new NullableKeys(conf),
            new SkewedBy(conf),
            new ColumnStatistics(conf, query.partitions, query.access, settings.limits.minRows),
            sampling);
    return new JoinOptimizer(
        conf,
        settings.limits,
        guards,
        inputSize,
        cheapestFirst,
        hints,
        settings.forcedRemedy,
        new RowWidths(query.partitions),
        query.scratch);
  }

  private Verdict optimize(ShuffleJoin join, JoinOptimizer optimizer, Query query) {
    if (settings.stopped) {
      return JoinOptimizer.refuse(join, Refusal.STOPPED);
    }
    try {
      return optimizer.optimize(join, () -> mayAttach(query));
    } catch (Throwable fault) {
      report.fault("examining a join", fault);
      return JoinOptimizer.refuse(join, Refusal.FAULT);
    }
  }

  private boolean mayAttach(Query query) throws IOException {
    if (query.runs && !settings.advisesOnly) {
      OwnJar.shipWith(conf);
    }
    return !settings.advisesOnly;
  }
}
