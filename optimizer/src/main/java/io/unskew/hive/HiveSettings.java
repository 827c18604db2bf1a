package io.unskew.hive;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.io.DefaultHivePartitioner;

/**
 * Hive's own settings, by their string keys: the {@code ConfVars} names differ between versions.
 */
public final class HiveSettings {
  /**
   * A partial aggregation gives up when its first rows fall into too many groups. They may do so at
   * first even where, in the end, some groups get many.
   */
  public static final float NEVER_GIVE_UP = 1;

  private static final String LEAST_REDUCTION = "hive.map.aggr.hash.min.reduction";
  private static final Pattern FILE_SYSTEM_SETTING =
      Pattern.compile("(fs|dfs|ozone|hadoop\\.(security|rpc))\\.");

  private HiveSettings() {}

  public static long bytesPerReducer(HiveConf conf) {
    return conf.getLongVar(variable("hive.exec.reducers.bytes.per.reducer"));
  }

  public static int maxReducers(HiveConf conf) {
    return conf.getIntVar(variable("hive.exec.reducers.max"));
  }

  public static int joinEmitInterval(HiveConf conf) {
    return conf.getIntVar(variable("hive.join.emit.interval"));
  }

  /** Not above 0 unless the user has fixed the count. */
  public static int fixedReducers(HiveConf conf) {
    return conf.getInt("mapreduce.job.reduces", -1);
  }

  public static int maxDynamicPartitions(HiveConf conf) {
    return conf.getIntVar(variable("hive.exec.max.dynamic.partitions"));
  }

  /** Hive's own idea of a small file. */
  public static long smallFileBytes(HiveConf conf) {
    return conf.getLongVar(variable("hive.merge.smallfiles.avgsize"));
  }

  public static String defaultPartitionName(HiveConf conf) {
    return conf.getVar(variable("hive.exec.default.partition.name"));
  }

  public static boolean usesDefaultPartitioner(HiveConf conf) {
    return conf.getVar(variable("hive.mapred.partitioner"))
        .equals(DefaultHivePartitioner.class.getName());
  }

  /** Whether Hive may drop a shuffle that follows a join on the same key. */
  public static boolean mergesShufflesIntoJoins(HiveConf conf) {
    return isOn(conf, "hive.optimize.reducededuplication")
        && !isOn(conf, "hive.auto.convert.join")
        && !isOn(conf, "hive.auto.convert.join.noconditionaltask")
        && !isOn(conf, "hive.convert.join.bucket.mapjoin.tez")
        && !isOn(conf, "hive.optimize.dynamic.partition.hashjoin");
  }

  /** The memory of a Tez task. */
  public static long containerBytes(HiveConf conf) {
    int megabytes = conf.getIntVar(variable("hive.tez.container.size"));
    if (megabytes <= 0) {
      megabytes = conf.getInt("mapreduce.map.memory.mb", -1);
    }
    return (megabytes > 0 ? megabytes : 1024L) << 20;
  }

  public static boolean convertsToMapJoins(HiveConf conf) {
    return isOn(conf, "hive.auto.convert.join");
  }

  public static boolean authorizes(HiveConf conf) {
    return isOn(conf, "hive.security.authorization.enabled");
  }

  private static boolean isOn(HiveConf conf, String name) {
    return conf.getBoolVar(variable(name));
  }

  private static HiveConf.ConfVars variable(String name) {
    return requireNonNull(HiveConf.getConfVars(name), name);
  }

  /**
   * What another process needs to reach the same file systems, without the secrets that Hive hides.
   */
  public static Map<String, String> ofFileSystems(HiveConf conf) {
    Configuration copy = new Configuration(conf);
    conf.stripHiddenConfigurations(copy);
    Map<String, String> settings = new HashMap<>();
    for (Map.Entry<String, String> setting : copy) {
      if (FILE_SYSTEM_SETTING.matcher(setting.getKey()).lookingAt()) {
        settings.put(setting.getKey(), setting.getValue());
      }
    }
    return settings;
  }

  /** Hive 3 reads here, and not in the plan, when a partial aggregation gives up. */
  public static Configuration neverGivingUp(Configuration task) {
    task.setFloat(LEAST_REDUCTION, NEVER_GIVE_UP);
    return task;
  }

  static float leastReduction(HiveConf conf) {
    return conf.getFloatVar(variable(LEAST_REDUCTION));
  }

  public static boolean vectorizesStructs(Configuration conf) {
    return conf.getBoolean("hive.vectorized.complex.types.enabled", true)
        && conf.getBoolean("hive.vectorized.groupby.complex.types.enabled", true);
  }
}
