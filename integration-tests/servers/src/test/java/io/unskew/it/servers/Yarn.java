package io.unskew.it.servers;

import static java.util.stream.Collectors.joining;

import io.unskew.it.TestHive;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapred.ShuffleHandler;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/** HDFS and YARN in this JVM. Each container is a JVM of its own, without the Unskew jar. */
final class Yarn {
  private Yarn() {}

  /** Starts the cluster, which ends with this JVM, and returns the settings that Hive needs. */
  static Map<String, String> start(int nodes) throws IOException {
    return start(nodes, Map.of());
  }

  /** {@code more} goes to the cluster and to Hive alike. */
  static Map<String, String> start(int nodes, Map<String, String> more) throws IOException {
    Path home = Files.createTempDirectory(Path.of("").toAbsolutePath(), "yarn");
    Configuration conf = new Configuration();
    TestHive.settings(
            "hadoop.tmp.dir=" + home,
            "dfs.permissions.enabled=false",
            "yarn.nodemanager.aux-services=mapreduce_shuffle",
            "yarn.nodemanager.aux-services.mapreduce_shuffle.class="
                + ShuffleHandler.class.getName(),
            "mapreduce.shuffle.port=0",
            "yarn.nodemanager.disk-health-checker.enable=false",
            "yarn.minicluster.yarn.nodemanager.resource.memory-mb=1536",
            "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms=100",
            "yarn.scheduler.minimum-allocation-mb=256",
            "yarn.scheduler.capacity.root.queues=default",
            "yarn.scheduler.capacity.root.default.capacity=100",
            "yarn.scheduler.capacity.maximum-am-resource-percent=1")
        .forEach(conf::set);
    more.forEach(conf::set);
    MiniDFSCluster hdfs = new MiniDFSCluster.Builder(conf, home.resolve("hdfs").toFile()).build();
    hdfs.waitActive();
    MiniYARNCluster yarn = new MiniYARNCluster("unskew", nodes, 1, 1);
    yarn.init(new YarnConfiguration(conf));
    yarn.start();

    Map<String, String> site = tezOnYarn();
    site.putAll(more);
    site.putAll(yarn.getConfig().getValByRegex("^yarn\\.resourcemanager\\..*address$"));
    site.put("fs.defaultFS", hdfs.getURI().toString());
    return site;
  }

  private static Map<String, String> tezOnYarn() {
    String jvm =
        "@%s/config/hive-jvm.options -Xmx400m -XX:TieredStopAtLevel=1%s"
            .formatted(
                System.getProperty("root.dir"),
                Kerberos.configuration()
                    .map(file -> " -D" + Kerberos.CONFIGURATION + "=" + file)
                    .orElse(""));
    return TestHive.settings(
        // Hive puts a query's scratch folder on the local disk while this says local.
        "mapreduce.framework.name=yarn",
        "tez.local.mode=false",
        "tez.local.mode.without.network=false",
        "tez.runtime.optimize.local.fetch=false",
        "tez.use.cluster.hadoop-libs=true",
        "yarn.application.classpath=" + classPathWithoutTheJar(),
        "dfs.replication=1",
        "tez.am.resource.memory.mb=512",
        "tez.am.launch.cmd-opts=" + jvm,
        "hive.tez.java.opts=" + jvm,
        "tez.am.launch.cluster-default.cmd-opts=-Djava.net.preferIPv4Stack=true",
        "tez.task.launch.cluster-default.cmd-opts=-Djava.net.preferIPv4Stack=true",
        "tez.task.am.heartbeat.interval-ms.max=50",
        "tez.task.get-task.sleep.interval-ms.max=50",
        "tez.am.am-rm.heartbeat.interval-ms.max=100",
        "tez.am.session.min.held-containers=2",
        "tez.am.container.reuse.non-local-fallback.enabled=true",
        "tez.am.container.reuse.locality.delay-allocation-millis=0",
        "tez.am.node-blacklisting.enabled=false");
  }

  private static String classPathWithoutTheJar() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> !entry.endsWith("unskew-hook.jar"))
        .collect(joining(","));
  }
}
