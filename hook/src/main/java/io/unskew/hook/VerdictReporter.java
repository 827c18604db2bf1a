package io.unskew.hook;

import io.unskew.verdict.Purpose;
import io.unskew.verdict.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import org.apache.hadoop.hive.common.metrics.common.Metrics;
import org.apache.hadoop.hive.common.metrics.common.MetricsFactory;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the user, the audit log and Hive's metrics what happened to one statement. */
final class VerdictReporter {
  private static final Logger LOG = LoggerFactory.getLogger(VerdictReporter.class);

  private final Set<String> warned = new HashSet<>();
  private final List<String> unshown = new ArrayList<>();

  private final HiveConf conf;
  private boolean runs = true;

  VerdictReporter(HiveConf conf) {
    this.conf = conf;
  }

  /** From here on, nothing that it reports is taken for a run. */
  void isOfAnExplain() {
    runs = false;
  }

  void verdict(Verdict verdict, boolean evenIfUnchanged) {
    if (verdict.cure.isPresent() || evenIfUnchanged) {
      record(() -> tell(ConsoleLine.of(verdict)));
    }
    record(() -> AuditLog.write(verdict, new LongSummaryStatistics(), conf, runs));
    if (runs && verdict.large) {
      // In advise mode nothing is changed.
      count(
          "shuffles_" + (verdict.isAdvised() ? "advised" : Wording.lowerCase(verdict.outcome())),
          1);
    }
    if (runs && verdict.isWatched()) {
      count("shuffles_watched", 1);
    }
    if (runs && verdict.subject.purpose == Purpose.JOIN) {
      count("joins_seen", 1);
      count(
          verdict
              .refusal
              .map(reason -> "joins_refused_" + Wording.lowerCase(reason.refusal))
              .orElse(verdict.isApplied() ? "joins_rewritten" : "joins_advised"),
          1);
    }
  }

  /**
   * The user hears of a remedy that did otherwise than expected, and of heavy partitions that
   * showed only now.
   */
  void measured(
      Verdict expected, Verdict verdict, LongSummaryStatistics millis, boolean evenIfUnchanged) {
    boolean wasHeavy = verdict.split.filter(found -> found.heavyPartitions > 0).isPresent();
    if (wasHeavy
        || (verdict.outcome() != expected.outcome()
            && (verdict.cure.isPresent() || evenIfUnchanged))) {
      record(() -> tell(ConsoleLine.of(verdict)));
    }
    record(() -> AuditLog.write(verdict, millis, conf, true));
    if (verdict.wasSplit()) {
      count("shuffles_split", 1);
    }
  }

  void faultInTheMaster(String vertex) {
    if (trouble(
        "fault",
        "fault while watching "
            + vertex
            + ", which the application master's log describes; Hive's own routing was used")) {
      count("faults", 1);
    }
  }

  void missedTheDeadline(Duration limit) {
    trouble(
        "deadline",
        "sampling was cut short after "
            + limit.toMillis()
            + " ms ("
            + Setting.PROBE_MILLIS.name()
            + "); the evidence gathered so far was used");
  }

  private boolean trouble(String event, String warning) {
    boolean news = warn(warning);
    if (news) {
      record(() -> AuditLog.writeTrouble(event, warning, conf, runs));
    }
    return news;
  }

  void probeTook(Duration time) {
    LOG.debug("The probe took {} ms", time.toMillis());
    count("probes", 1);
    count("probe_millis", time.toMillis());
  }

  /** Says something once, however many joins it concerns. Returns whether it was news. */
  synchronized boolean warn(String warning) {
    boolean news = warned.add(warning);
    if (news) {
      unshown.add(warning);
      tell(warning);
    }
    return news;
  }

  /** The warnings since the last call, for EXPLAIN. */
  synchronized List<String> takeWarnings() {
    List<String> taken = new ArrayList<>(unshown);
    unshown.clear();
    return taken;
  }

  void fault(String step, Throwable fault) {
    fault(step, fault, "Hive's own plan is used");
  }

  void fault(String step, Throwable fault, String consequence) {
    try {
      if (trouble("fault", Faults.describe(step, fault) + "; " + consequence)) {
        count("faults", 1);
        if (!(fault instanceof Setting.Malformed)) {
          LOG.warn("Fault while {}: {}", step, Faults.traceWithoutMessages(fault));
        }
      }
    } catch (RuntimeException | LinkageError reportFailedToo) {
      LOG.warn("Fault while {}, which could not be reported: {}", step, fault.getClass().getName());
    }
  }

  /** HiveServer2 copies this logger's lines to the statement's operation log. */
  private static void tell(String line) {
    SessionState.getConsole().printInfo("Unskew: " + line);
  }

  private static void count(String name, long increment) {
    record(
        () -> {
          Metrics metrics = MetricsFactory.getInstance();
          if (metrics != null) {
            metrics.incrementCounter("unskew_" + name, increment);
          }
        });
  }

  /** By now the plan may have changed, so a failure here must not pass for one that left it be. */
  private static void record(Runnable bookkeeping) {
    try {
      bookkeeping.run();
    } catch (RuntimeException | LinkageError fault) {
      LOG.warn("Not recorded: {}", Faults.describe("recording a decision", fault));
    }
  }
}
