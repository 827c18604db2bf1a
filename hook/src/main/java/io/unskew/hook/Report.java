package io.unskew.hook;

import io.unskew.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.common.metrics.common.Metrics;
import org.apache.hadoop.hive.common.metrics.common.MetricsFactory;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.json.JSONObject;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the user, the audit log and Hive's metrics what happened to one statement. */
final class Report {
  private static final Logger LOG = LoggerFactory.getLogger(Report.class);
  private static final Logger AUDIT = LoggerFactory.getLogger("io.unskew.audit");

  private final Set<String> warned = new HashSet<>();
  private final List<String> unshown = new ArrayList<>();

  void verdict(Verdict verdict, HiveConf conf, boolean runs, boolean evenIfUnchanged) {
    if (verdict.remedy().isPresent() || evenIfUnchanged) {
      tell(verdict.toString());
    }
    record(() -> audit(verdict, conf, runs));
    if (runs) {
      count("joins_seen", 1);
      count(
          verdict
              .refusal()
              .map(refusal -> "joins_refused_" + refusal.name().toLowerCase(Locale.ROOT))
              .orElse(verdict.isApplied() ? "joins_rewritten" : "joins_advised"),
          1);
    }
  }

  private static void audit(Verdict verdict, HiveConf conf, boolean runs) {
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put("query", conf.get("hive.query.id", ""));
    entry.put("user", user());
    entry.put("explain", !runs);
    entry.put("vertex", verdict.line1Vertex());
    entry.put("tables", verdict.line2Tables());
    entry.put("applied", verdict.isApplied());
    verdict.remedy().ifPresent(remedy -> entry.put("remedy", remedy));
    verdict.refusal().ifPresent(refusal -> entry.put("refusal", refusal.name()));
    entry.put("detail", verdict.toString());
    AUDIT.info("{}", new JSONObject(entry));
  }

  /** Hive's default authenticator names the server's own account, not the one who connected. */
  private static String user() {
    String connected = SessionState.get().getUserName();
    return String.valueOf(connected != null ? connected : SessionState.getUserFromAuthenticator());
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
    try {
      if (warn(Faults.describe(step, fault) + "; Hive's own plan is used")) {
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
