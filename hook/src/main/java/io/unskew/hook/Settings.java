package io.unskew.hook;

import io.unskew.balance.AdminLimits;
import io.unskew.rewrite.SessionOptions;
import java.time.Duration;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;

/** The settings of one statement, all read at once so that a malformed one is found early. */
final class Settings {
  final boolean advisesOnly;
  final boolean stopped;
  final boolean reportsAll;
  final boolean reportsLoads;
  final SessionOptions wishes;
  final Duration probeLimit;
  final AdminLimits limits;

  Settings(HiveConf conf) {
    Setting.all().forEach(setting -> setting.in(conf));
    advisesOnly = Setting.MODE.in(conf).equals("advise");
    stopped = !Setting.ENABLED.in(conf);
    reportsAll = Setting.REPORT_ALL.in(conf);
    reportsLoads = Setting.REPORT_LOADS.in(conf);
    wishes =
        new SessionOptions(
            Optional.of(Setting.REMEDY.in(conf)).filter(remedy -> !remedy.equals("auto")),
            Setting.SPLIT.in(conf),
            Setting.SPLIT_DISTRIBUTE_BY.in(conf));
    probeLimit =
        Duration.ofMillis(
            Math.min(Setting.PROBE_MILLIS.in(conf), Setting.MAX_PROBE_MILLIS.in(conf)));
    limits =
        new AdminLimits(
            Setting.MIN_ROWS.in(conf),
            Setting.MAX_HOT_KEYS.in(conf).intValue(),
            Setting.MAX_COPIES.in(conf),
            Setting.MAX_BROADCAST_BYTES.in(conf),
            Setting.MAX_SAVED_BYTES.in(conf),
            Setting.HASH_JOIN.in(conf) ? Setting.MAX_HASH_TABLE_BYTES.in(conf) : 0,
            Setting.LLAP_INSTALLED.in(conf));
  }
}
