package io.unskew.it;

import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.EmbeddedServer;
import io.unskew.embedded.HiveSession;
import io.unskew.embedded.Transactions;
import io.unskew.plan.Dependence;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.Registry;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;

/** The one Hive that a test JVM shares, with the hook installed from the packaged jar. */
public final class TestHive {
  /** Shuffle joins on eight reducers, and a size gate that small test tables pass. */
  private static final Map<String, String> SITE =
      Map.of(
          "hive.semantic.analyzer.hook",
          "io.unskew.hook.SkewJoinHook",
          "hive.auto.convert.join",
          "false",
          "mapreduce.job.reduces",
          "8",
          "hive.strict.checks.type.safety",
          "false",
          "hive.exec.dynamic.partition.mode",
          "nonstrict",
          "hive.stats.column.autogather",
          "false",
          "hive.disable.unsafe.external.table.operations",
          "false",
          "metastore.stats.fetch.kll",
          "true",
          "unskew.min.rows",
          "1000",
          "unskew.probe.timeout.ms",
          "30000");

  private static TestHive shared;

  private final EmbeddedHive hive;
  private final HiveSession session;
  private final Set<String> loaded = new HashSet<>();
  private EmbeddedServer server;

  private TestHive(Map<String, String> extraSite) {
    Path home = Path.of("hive-" + UUID.randomUUID()).toAbsolutePath();
    Map<String, String> site = new HashMap<>(SITE);
    site.putAll(extraSite);
    hive = EmbeddedHive.start(home, site);
    if (Boolean.getBoolean("metastore.transactions")) {
      Transactions.enable();
    }
    session = hive.openSession();
  }

  public static TestHive get() {
    return get(Map.of("fs.file.impl", QuickLocalFileSystem.class.getName()));
  }

  /** {@code extraSite} counts only in the JVM's first call. */
  public static synchronized TestHive get(Map<String, String> extraSite) {
    if (shared == null) {
      shared = new TestHive(extraSite);
    }
    return shared;
  }

  /** Settings from text such as {@code a=1}. */
  public static Map<String, String> settings(String... assignments) {
    Map<String, String> settings = new LinkedHashMap<>();
    Arrays.stream(assignments)
        .map(text -> text.split("=", 2))
        .forEach(pair -> settings.put(pair[0], pair[1]));
    return settings;
  }

  public EmbeddedHive embedded() {
    return hive;
  }

  public HiveSession session() {
    return session;
  }

  public synchronized EmbeddedServer server() {
    if (server == null) {
      server = hive.startServer();
    }
    return server;
  }

  /** Runs statements without the hook, the first time that {@code name} is asked for. */
  public TestHive once(String name, String... statements) {
    if (loaded.add(name)) {
      execute(statements);
    }
    return this;
  }

  /** Registers a test's function as one of Hive's own, which a bypass may copy. */
  public TestHive withBuiltIn(String name, Class<? extends GenericUDF> function) {
    try {
      Field system = FunctionRegistry.class.getDeclaredField("system");
      system.setAccessible(true);
      if (loaded.add(name)) {
        ((Registry) system.get(null)).registerGenericUDF(name, function);
        Field classified = Dependence.class.getDeclaredField("CLASSIFIED");
        classified.setAccessible(true);
        Map.class
            .getMethod("put", Object.class, Object.class)
            .invoke(classified.get(null), function.getSimpleName(), Dependence.OWN_ROW.name());
      }
      return this;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs statements without the hook, and with Hive's own reducer count. */
  public void execute(String... statements) {
    for (String statement : statements) {
      run(statement, "unskew.mode=off", "mapreduce.job.reduces=-1");
    }
  }

  public Outcome run(String sql, String... settings) {
    return Outcome.of(hive, session, sql, settings(settings));
  }

  public String explain(String sql, String... settings) {
    return run("EXPLAIN " + sql, with(settings, "hive.explain.user=false")).text();
  }

  /** The verdicts on a statement's shuffles, one to a line. It is compiled, but no job runs. */
  public String verdicts(String sql, String... settings) {
    return run("EXPLAIN " + sql, with(settings, "unskew.report.all=true")).audit().stream()
        .map(entry -> entry.get("detail").asText())
        .collect(Collectors.joining("\n"));
  }

  /** Runs a query without the hook and with it. */
  public Comparison query(String sql, String... settings) {
    return new Comparison(
        run(sql, with(settings, "unskew.mode=off")),
        run(sql, with(settings, "unskew.report.all=true")));
  }

  /** Compares what {@code readBack} returns after a statement, each time on fresh tables. */
  public Comparison write(List<String> setUp, String sql, String readBack, String... settings) {
    List<Outcome> outcomes = new ArrayList<>();
    for (String mode : List.of("unskew.mode=off", "unskew.report.all=true")) {
      String[] quiet = with(settings, "unskew.mode=off", "mapreduce.job.reduces=-1");
      setUp.forEach(statement -> run(statement, quiet));
      outcomes.add(run(sql, with(settings, mode)).withRows(run(readBack, quiet).rows()));
    }
    return new Comparison(outcomes.get(0), outcomes.get(1));
  }

  /** Runs {@code action} while the server's hive-site.xml has one more setting. */
  public <T> T withSiteSetting(String name, String value, Supplier<T> action) {
    return hive.withSiteSettings(Map.of(name, value), action);
  }

  public static String[] with(String[] settings, String... more) {
    return Stream.concat(Arrays.stream(settings), Arrays.stream(more)).toArray(String[]::new);
  }
}
