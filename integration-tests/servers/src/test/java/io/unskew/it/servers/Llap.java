package io.unskew.it.servers;

import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.llap.LlapDaemonInfo;
import org.apache.hadoop.hive.llap.daemon.impl.LlapDaemon;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** An LLAP daemon and its ZooKeeper in this JVM. Unlike Tez's local mode, it runs tasks at once. */
final class Llap {
  private static final int EXECUTORS = 3;
  private static final int MEGABYTES = 768;
  private static final int ANY_PORT = 0;

  private Llap() {}

  /** Opens the {@link Shop} on a Hive that runs everything on LLAP. */
  static TestHive open(Map<String, String> extraSite) throws IOException, InterruptedException {
    File home = Files.createTempDirectory(Path.of("").toAbsolutePath(), "llap").toFile();
    ServerCnxnFactory zooKeeper =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), ANY_PORT), 1000);
    zooKeeper.startup(new ZooKeeperServer(home, home, 20_000));

    Map<String, String> site =
        TestHive.settings(
            "hive.execution.mode=llap",
            "hive.llap.execution.mode=only",
            "hive.llap.daemon.service.hosts=@unskew",
            "hive.zookeeper.quorum=127.0.0.1",
            "hive.zookeeper.client.port=" + zooKeeper.getLocalPort(),
            "hive.llap.io.enabled=false",
            "hive.llap.daemon.num.executors=" + EXECUTORS,
            "hive.llap.daemon.task.scheduler.wait.queue.size=100",
            "hive.llap.daemon.memory.per.instance.mb=" + MEGABYTES,
            "hive.llap.daemon.output.service.port=" + ANY_PORT,
            "tez.runtime.optimize.local.fetch=false");
    site.putAll(extraSite);
    TestHive hive = TestHive.get(site);

    DefaultMetricsSystem.setMiniClusterMode(true);
    HiveConf conf = new HiveConf();
    LlapDaemonInfo.initialize("unskew", conf);
    LlapDaemon daemon =
        new LlapDaemon(
            conf,
            EXECUTORS,
            (long) MEGABYTES << 20,
            /* ioEnabled= */ false,
            /* isDirectCache= */ false,
            /* ioMemoryBytes= */ 0,
            new String[] {home.toString()},
            ANY_PORT,
            /* externalClientCloudSetupEnabled= */ false,
            ANY_PORT,
            ANY_PORT,
            ANY_PORT,
            ANY_PORT,
            "unskew");
    daemon.init(conf);
    daemon.start();
    return Shop.open(hive);
  }
}
