package io.unskew.hook;

import io.unskew.balance.AdminLimits;
import io.unskew.rewrite.SessionOptions;
import io.unskew.verdict.Rewrite;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;

/** The settings of one statement, all read at once so that a malformed one is found early. */
final class Settings {

  final boolean stopped;
  final boolean reportsAll;
  final boolean reportsLoads;
  final SessionOptions options;
  final Duration probeLimit;
  final AdminLimits limits;

  Settings(HiveConf conf) {
    Setting.all().forEach(setting -> setting.in(conf));

    stopped = !Setting.ENABLED.in(conf);
    reportsAll = Setting.REPORT_ALL.in(conf);
    reportsLoads = Setting.REPORT_LOADS.in(conf);
    options =
        new SessionOptions(
            Setting.MODE.in(conf).equals("advise"),
            Setting.SPLIT_DISTRIBUTE_BY.in(conf),
            Arrays.stream(Rewrite.values())
                .filter(each -> each.toString().equals(Setting.REMEDY.in(conf)))
                .findAny(),
            switchedOff(conf));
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
            Setting.MAX_HASH_TABLE_BYTES.in(conf),
            Setting.LLAP_INSTALLED.in(conf));
  }

  /** Each with the name of its setting. An admin's comes last, since a user cannot change it. */
  private static Map<Rewrite, String> switchedOff(HiveConf conf) {
    Map<Rewrite, String> off = new EnumMap<>(Rewrite.class);
    List<Rewrite> inBlocks = Arrays.asList(Rewrite.HASH_JOIN, Rewrite.BLOCK_SORT);
    if (!Setting.SPLIT.in(conf)) {
      off.put(Rewrite.SPLIT, Setting.SPLIT.name());
    }
    if (!Setting.HASH_JOIN.in(conf)) {
      inBlocks.forEach(pass -> off.put(pass, Setting.HASH_JOIN.name()));
    }
    Setting.DISABLED.in(conf).forEach(each -> off.put(each, Setting.DISABLED.name()));
    if (Setting.MAX_HASH_TABLE_BYTES.in(conf) == 0) {
      inBlocks.forEach(pass -> off.put(pass, Setting.MAX_HASH_TABLE_BYTES.name()));
    }
    Setting.DISABLED_FOR_ALL
        .in(conf)
        .forEach(each -> off.put(each, Setting.DISABLED_FOR_ALL.name()));
    return off;
  }
}
