package io.unskew.hive;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;

/** Tez's own settings: the session's, or else those in tez-site.xml. */
public final class TezSettings {
  private final HiveConf session;
  private final Configuration tezSite = new Configuration(false);

  public TezSettings(HiveConf session) {
    this.session = session;
    tezSite.addResource("tez-site.xml");
  }

  /** The input that a scan task gets at least, if the table has so much. */
  public long leastSplitBytes() {
    return Long.parseLong(get("tez.grouping.min-size", Long.toString(50L << 20)));
  }

  String get(String name, String otherwise) {
    return session.getTrimmed(name, tezSite.getTrimmed(name, otherwise));
  }
}
