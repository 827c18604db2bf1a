package io.unskew.it.qtest;

import io.trino.tpcds.Table;
import io.unskew.bench.TpcDs;
import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.HiveSession;
import io.unskew.it.Outcome;
import io.unskew.it.TestHive;
import io.unskew.it.qtest.QueryFile.Statement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.hive.metastore.TableType;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** The tables that Hive's tests share. As in Hive's own harness, a file finds no others. */
final class Warehouse {
  private static final Duration LONGEST_STATEMENT = Duration.ofMinutes(2);

  /** A file's own settings come after these. */
  private static final Map<String, String> DEFAULTS =
      TestHive.settings(
          "mapreduce.job.reduces=4",
          "hive.exec.reducers.max=8",
          "unskew.min.rows=1",
          "unskew.report.all=true",
          "unskew.split.distribute.by=true",
          "hive.merge.smallfiles.avgsize=0",
          "hive.strict.checks.cartesian.product=false",
          "hive.strict.checks.bucketing=false",
          "hive.strict.timestamp.conversion=false",
          "hive.query.reexecution.enabled=false",
          "hive.lock.manager=org.apache.hadoop.hive.ql.lockmgr.EmbeddedLockManager",
          "hive.lock.numretries=1",
          "hive.explain.user=false");

  /** So that a query takes seconds. The returns stay with their sales. */
  private static final Map<Table, String> KEPT_OF_TPC_DS =
      Map.of(
          Table.STORE_SALES, "ss_ticket_number % 4 = 0",
          Table.STORE_RETURNS, "sr_ticket_number % 4 = 0",
          Table.CATALOG_SALES, "cs_order_number % 4 = 0",
          Table.CATALOG_RETURNS, "cr_order_number % 4 = 0",
          Table.INVENTORY, "inv_date_sk % 8 = 0",
          Table.DATE_DIM, "d_year BETWEEN 1997 AND 2004",
          Table.TIME_DIM,
              "t_time_sk IN (SELECT ss_sold_time_sk FROM store_sales UNION SELECT ws_sold_time_sk FROM web_sales UNION SELECT cs_sold_time_sk FROM catalog_sales)",
          Table.CUSTOMER_DEMOGRAPHICS,
              "cd_demo_sk IN (SELECT ss_cdemo_sk FROM store_sales UNION SELECT cs_bill_cdemo_sk FROM catalog_sales UNION SELECT c_current_cdemo_sk FROM customer UNION SELECT wr_refunded_cdemo_sk FROM web_returns)");

  final Folders folders;
  private final EmbeddedHive hive;
  private final Set<String> shared = new HashSet<>();

  Warehouse(EmbeddedHive hive, Path hiveSources) throws IOException {
    this.hive = hive;
    this.folders = new Folders(hive.home());
    FileUtils.copyDirectory(hiveSources.resolve("data/files").toFile(), folders.data().toFile());
  }

  void addTpcDs() throws IOException {
    List<Table> tables = new ArrayList<>(Table.getBaseTables());
    tables.remove(Table.DBGEN_VERSION);
    tables.sort(
        Comparator.comparing(table -> KEPT_OF_TPC_DS.getOrDefault(table, "").contains("SELECT")));
    try (HiveSession session = hive.openSession("hive", TestHive.settings("unskew.mode=off"))) {
      for (Table table : tables) {
        TpcDs.create(
            session,
            hive.home().resolve("tpcds"),
            table,
            0.01,
            1,
            KEPT_OF_TPC_DS.getOrDefault(table, "true"));
        shared.add(table.getName());
      }
    }
  }

  HiveSession openFor(QueryFile file) {
    HiveSession session = hive.openSession();
    try {
      dropAllButTheShared(Hive.get(session.conf()));
      FileUtils.deleteDirectory(folders.temporary().toFile());
    } catch (HiveException | NoSuchObjectException e) {
      throw new IllegalStateException(e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (String dataset : file.datasets()) {
      if (shared.add(dataset)) {
        QueryFile.ofDataset(dataset, folders)
            .forEach(sql -> run(session, new Statement(0, sql, Map.of()), "unskew.mode=off"));
      }
    }
    return session;
  }

  private void dropAllButTheShared(Hive metastore) throws HiveException, NoSuchObjectException {
    for (String database : metastore.getAllDatabases()) {
      for (String view : metastore.getTablesByType(database, ".*", TableType.MATERIALIZED_VIEW)) {
        metastore.dropTable(database, view, true, true, true);
      }
    }
    for (String database : metastore.getAllDatabases()) {
      for (String table : metastore.getAllTables(database)) {
        if (!shared.contains(database.equals("default") ? table : database + "." + table)) {
          metastore.dropTable(database, table, true, true, true);
          FileUtils.deleteQuietly(
              hive.home()
                  .resolve("warehouse")
                  .resolve(database.equals("default") ? "" : database + ".db")
                  .resolve(table)
                  .toFile());
        }
      }
      if (!database.equals("default") && metastore.getAllTables(database).isEmpty()) {
        metastore.dropDatabase(database, true, true, true);
      }
    }
  }

  Result run(HiveSession session, Statement statement, String... more) {
    Map<String, String> settings = new HashMap<>(DEFAULTS);
    settings.putAll(statement.settings());
    settings.putAll(TestHive.settings(more));
    Thread running = Thread.currentThread();
    CompletableFuture<Void> alarm =
        CompletableFuture.runAsync(
            running::interrupt,
            CompletableFuture.delayedExecutor(LONGEST_STATEMENT.toSeconds(), TimeUnit.SECONDS));
    try {
      if (statement.startsWith("dfs")) {
        new FsShell(session.conf())
            .run(statement.sql().substring("dfs".length()).strip().split("\\s+"));
        return new Result(Optional.empty(), "it has no rows");
      }
      return new Result(Optional.of(Outcome.of(hive, session, statement.sql(), settings)), "");
    } catch (Exception | LinkageError | AssertionError failure) {
      return new Result(Optional.empty(), (alarm.isDone() ? "it hangs: " : "") + failure);
    } finally {
      alarm.cancel(false);
      Thread.interrupted();
    }
  }
}
