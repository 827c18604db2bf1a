package io.unskew.embedded;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.model.MPartitionColumnStatistics;
import org.apache.logging.log4j.core.config.Configurator;

/**
 * A real Hive in this JVM: Tez in local mode, one task at a time, and an in-memory Derby metastore.
 *
 * <p>Hive keeps its state in static fields, so a JVM can start only one.
 */
public final class EmbeddedHive {
  static final String LOG_PROPERTY = "unskew.hive.log";

  private static final AtomicBoolean STARTED = new AtomicBoolean();

  private final Path home;

  private EmbeddedHive(Path home) {
    this.home = home;
  }

  /** Starts Hive with all its files under {@code home}; {@code site} adds to hive-site.xml. */
  public static EmbeddedHive start(Path home, Map<String, String> site) {
    if (STARTED.getAndSet(true)) {
      throw new IllegalStateException("This JVM already runs a Hive");
    }
    EmbeddedHive hive = new EmbeddedHive(home.toAbsolutePath());
    try {
      hive.configure(site);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot set up Hive in " + home, e);
    }
    return hive;
  }

  public Path home() {
    return home;
  }

  /** Hive's server log. */
  public Path log() {
    return home.resolve("hive.log");
  }

  /** Opens a session, which belongs to the calling thread. */
  public HiveSession openSession() {
    return openSession("hive", Map.of());
  }

  /** Opens a session with settings that must be there from its start, such as its authorizer. */
  public HiveSession openSession(String user, Map<String, String> settings) {
    return new HiveSession(confWith(settings), user);
  }

  /** Starts a HiveServer2 on a free loopback port. */
  public EmbeddedServer startServer() {
    return startServer(Map.of(), "");
  }

  /** With settings of its own, and what a client must then add to its URL. */
  public EmbeddedServer startServer(Map<String, String> settings, String urlParameters) {
    return EmbeddedServer.start(confWith(settings), urlParameters);
  }

  private static HiveConf confWith(Map<String, String> settings) {
    HiveConf conf = new HiveConf();
    settings.forEach(conf::set);
    return conf;
  }

  /** The Tez tasks that finish from now on. */
  public TaskHistory watchTasks() {
    return new TaskHistory(taskLog());
  }

  private Path taskLog() {
    return home.resolve("tasks.tsv");
  }

  private void configure(Map<String, String> overrides) throws IOException {
    Files.createDirectories(home);
    Files.writeString(taskLog(), "");
    System.setProperty(LOG_PROPERTY, log().toString());
    Configurator.reconfigure(); // Something may have logged before the file was named.
    System.setProperty("derby.stream.error.file", home.resolve("derby.log").toString());
    // Hive writes partition statistics by direct SQL, which would not create their table.
    System.setProperty("datanucleus.autoStartMechanism", "Classes");
    System.setProperty(
        "datanucleus.autoStartClassNames", MPartitionColumnStatistics.class.getName());

    Properties defaults = new Properties();
    try (InputStream in = EmbeddedHive.class.getResourceAsStream("hive-site.properties")) {
      defaults.load(in);
    }
    Configuration site = new Configuration(false);
    for (String name : defaults.stringPropertyNames()) {
      site.set(name, defaults.getProperty(name).replace("@HOME@", home.toString()));
    }
    site.set(TaskRecorder.FILE_SETTING, taskLog().toString());
    overrides.forEach(site::set);

    // The metastore builds its own configuration, so the settings must be in a file.
    Path file = home.resolve("hive-site.xml");
    try (OutputStream out = Files.newOutputStream(file)) {
      site.writeXml(out);
    }
    URL url = file.toUri().toURL();
    HiveConf.setHiveSiteLocation(url);
    MetastoreConf.setHiveSiteLocation(url);
  }

  /** Runs {@code action} while the server's hive-site.xml has more settings. */
  public <T> T withSiteSettings(Map<String, String> more, Supplier<T> action) {
    Path site = home().resolve("hive-site.xml");
    try {
      String original = Files.readString(site);
      String properties =
          more.entrySet().stream()
              .map(
                  setting ->
                      "<property><name>"
                          + setting.getKey()
                          + "</name><value>"
                          + setting.getValue()
                          + "</value></property>")
              .collect(joining());
      Files.writeString(
          site, original.replace("</configuration>", properties + "</configuration>"));
      try {
        return action.get();
      } finally {
        Files.writeString(site, original);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
