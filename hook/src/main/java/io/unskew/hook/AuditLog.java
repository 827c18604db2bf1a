package io.unskew.hook;

import static java.util.stream.Collectors.toList;

import io.unskew.verdict.Load;
import io.unskew.verdict.Rewrite;
import io.unskew.verdict.Verdict;
import java.util.LinkedHashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.json.JSONArray;
import org.json.JSONObject;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes verdicts as JSON lines: one when a shuffle is decided, and one when it has been measured.
 */
final class AuditLog {
  private static final Logger LOG = LoggerFactory.getLogger("io.unskew.audit");
  private static final int VERSION = 2;
  private static final int SHARES_KEPT = 10;

  private AuditLog() {}

  static boolean isOn() {
    return LOG.isInfoEnabled();
  }

  /**
   * A line on something that went wrong for a statement: a {@code fault} or a missed {@code
   * deadline}.
   */
  static void writeTrouble(String event, String detail, HiveConf conf, boolean runs) {
    if (isOn()) {
      Map<String, Object> entry = entry(event, conf, runs);
      entry.put("detail", detail);
      LOG.info("{}", new JSONObject(entry));
    }
  }

  private static Map<String, Object> entry(String event, HiveConf conf, boolean runs) {
    Map<String, Object> entry = new LinkedHashMap<>();
    entry.put("version", VERSION);
    entry.put("event", event);
    entry.put("query", conf.get("hive.query.id", ""));
    entry.put("statement", Fingerprint.of(String.valueOf(conf.getQueryString())));
    entry.put("user", user());
    entry.put("explain", !runs);
    return entry;
  }

  /** {@code millis} are the times of the reducers, and none before the job. */
  static void write(Verdict verdict, LongSummaryStatistics millis, HiveConf conf, boolean runs) {
    if (!isOn()) {
      return;
    }
    Wording words = new Wording(verdict);
    Map<String, Object> entry =
        entry(verdict.measured.isPresent() ? "measured" : "decided", conf, runs);
    entry.put("large", verdict.large);
    entry.put("vertex", verdict.subject.vertex);
    entry.put("step", Wording.lowerCase(verdict.subject.purpose));
    entry.put("tables", words.tables());
    entry.put("key", new JSONArray(verdict.subject.keyColumns));
    entry.put("outcome", Wording.lowerCase(verdict.outcome()));
    entry.put("applied", verdict.isApplied());

    verdict.changes.ifPresent(
        made -> {
          entry.put(
              "changes",
              new JSONArray(made.rewrites.stream().map(Rewrite::toString).collect(toList())));
          made.precaution.ifPresent(
              taken ->
                  entry.put(made.applied ? "precaution" : "advised_precaution", taken.toString()));
        });
    verdict.split.ifPresent(found -> entry.put("heavy_partitions", found.heavyPartitions));
    verdict.cure.ifPresent(cure -> entry.put("remedy", cure.remedy.toString()));
    verdict.refusal.ifPresent(reason -> entry.put("refusal", reason.refusal.name()));
    verdict
        .diagnosis
        .map(
            found ->
                found.hotKeys.stream()
                    .limit(SHARES_KEPT)
                    .map(key -> rounded(key.share))
                    .collect(toList()))
        .ifPresent(shares -> entry.put("hot_shares", new JSONArray(shares)));
    verdict.before().ifPresent(load -> entry.put("before", json(load)));
    verdict.cure.ifPresent(cure -> entry.put("after", json(cure.load)));
    verdict.measured.ifPresent(load -> entry.put("measured", json(load)));
    if (millis.getCount() > 0) {
      entry.put("slowest_millis", millis.getMax());
      entry.put("mean_millis", Math.round(millis.getAverage()));
    }
    entry.put("detail", words.inFull());
    LOG.info("{}", new JSONObject(entry));
  }

  private static JSONObject json(Load load) {
    Map<String, Object> figures = new LinkedHashMap<>();
    figures.put("reducers", load.reducers);
    figures.put("rows", load.total);
    figures.put("fullest_rows", load.fullest);
    figures.put("imbalance", rounded(load.imbalance()));
    figures.put("basis", Wording.lowerCase(load.basis));
    return new JSONObject(figures);
  }

  private static double rounded(double ratio) {
    return Math.round(ratio * 1000) / 1000.0;
  }

  /** Hive's default authenticator names the server's own account, not the one who connected. */
  private static String user() {
    String connected = SessionState.get().getUserName();
    return String.valueOf(connected != null ? connected : SessionState.getUserFromAuthenticator());
  }
}
