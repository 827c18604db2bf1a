package io.unskew.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;

/** Transactional tables need the metastore's real schema, which Hive does not create by itself. */
public final class Transactions {
  private static final String SCHEMA = "hive-schema-4.0.0.derby.sql";

  /** What a session needs to use transactional tables. */
  public static final Map<String, String> SETTINGS =
      Map.of(
          "hive.support.concurrency",
          "true",
          "hive.txn.manager",
          "org.apache.hadoop.hive.ql.lockmgr.DbTxnManager");

  private Transactions() {}

  /** For Hive 4.0, before the first session is opened. */
  public static void enable() {
    try (InputStream schema = requireNonNull(Transactions.class.getResourceAsStream(SCHEMA));
        Connection derby = DriverManager.getConnection("jdbc:derby:memory:metastore;create=true");
        Statement statement = derby.createStatement()) {
      for (String ddl :
          new String(schema.readAllBytes(), UTF_8).replaceAll("(?m)--.*$", "").split(";", -1)) {
        if (!ddl.isBlank()) {
          statement.execute(ddl);
        }
      }
    } catch (IOException | SQLException e) {
      throw new IllegalStateException("Cannot create the metastore from " + SCHEMA, e);
    }
  }
}
