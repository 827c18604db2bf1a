package io.unskew.it.servers;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unskew.embedded.EmbeddedServer;
import io.unskew.it.Clicks;
import io.unskew.it.Comparison;
import io.unskew.it.Grants;
import io.unskew.it.Outcome;
import io.unskew.it.TestHive;
import io.unskew.it.faults.PolicyAuthorizerFactory;
import io.unskew.it.runtime.Prerequisites;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hive.ql.exec.tez.TezSessionPoolManager;
import org.apache.hadoop.hive.ql.security.SessionStateUserAuthenticator;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * HDFS, YARN and three HiveServer2s, all with Kerberos. Only ann may read the tables: by their
 * files' permissions where a server acts as its user, and by Hive's grants where it acts as itself.
 */
@Tag("long")
@ExtendWith(Prerequisites.Isolated.class)
class SecuredClusterIT {
  private static final String PASSWORD = "only-for-this-test";
  private static final String JOIN = "SELECT c.id, m.name" + Clicks.JOINED;
  private static final Map<String, String> QUERIES =
      Map.of(
          "salt",
          JOIN,
          "bypass",
          JOIN,
          "outer_salt",
          "SELECT m.name, c.id FROM members m FULL JOIN clicks c ON m.member + 5 = c.member + 3",
          "limit",
          "SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY member ORDER BY id DESC) n FROM clicks) t WHERE n = 1",
          "ranges",
          "SELECT id, sum(paid) OVER (PARTITION BY member ORDER BY id) FROM clicks",
          "parts",
          "SELECT id, member FROM clicks WHERE id < 1100 ORDER BY id",
          "stages",
          "SELECT channel, count(DISTINCT member), count(DISTINCT id) FROM clicks GROUP BY channel");

  /** The dimension may differ in a rerun, so the tasks also keep it in the scratch folder. */
  private static final String HIDDEN_JOIN =
      "SELECT c.id, m.name FROM (SELECT id, max(member) member FROM clicks GROUP BY id) c JOIN (SELECT * FROM members WHERE rand() < 2) m ON c.member = m.member";

  private static final String RARE_GROUPS =
      "SELECT IF(id % 10 < 3, -1, id), sum(paid) FROM clicks GROUP BY IF(id % 10 < 3, -1, id)";

  private static final Map<String, Outcome> STOCK = new HashMap<>();

  private static Kerberos kerberos;
  private static TestHive hive;
  private static EmbeddedServer asTheUser;
  private static EmbeddedServer asItselfOverTls;
  private static EmbeddedServer overHttps;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    kerberos = new Kerberos("ann", "bob");
    Map<String, String> secure = kerberos.site();
    secure.put("dfs.namenode.audit.loggers", OpenedFiles.class.getName());
    Map<String, String> site = Yarn.start(1, secure);
    site.putAll(TestHive.settings(Clicks.ON_FOUR));
    hive = Clicks.open(TestHive.get(site));
    TezSessionPoolManager.closeIfNotDefault(SessionState.get().getTezSession(), false);
    giveTheTablesToAnn();

    Path keys = keyStoreIn(folder);
    String[] tls = {
      "hive.server2.use.SSL=true",
      "hive.server2.keystore.path=" + keys,
      "hive.server2.keystore.password=" + PASSWORD
    };
    String principal = ";principal=" + Kerberos.SERVICE;
    String trusting =
        principal + ";ssl=true;sslTrustStore=" + keys + ";trustStorePassword=" + PASSWORD;
    asTheUser = serve(principal, "hive.server2.enable.doAs=true");
    asItselfOverTls =
        serve(
            trusting,
            with(
                tls,
                "hive.security.authorization.enabled=true",
                "hive.security.authorization.sqlstd.confwhitelist.append=unskew.*|hive.map.aggr.*|hive.groupby.*",
                "hive.security.authorization.manager=" + PolicyAuthorizerFactory.class.getName(),
                "hive.security.authenticator.manager="
                    + SessionStateUserAuthenticator.class.getName()));
    overHttps =
        serve(
            trusting + ";transportMode=http;httpPath=cliservice",
            with(tls, "hive.server2.enable.doAs=true", "hive.server2.transport.mode=http"));
  }

  private static EmbeddedServer serve(String urlParameters, String... settings) {
    return hive.embedded().startServer(TestHive.settings(settings), urlParameters);
  }

  private static void giveTheTablesToAnn() throws Exception {
    FileSystem hdfs = FileSystem.get(hive.session().conf());
    org.apache.hadoop.fs.Path home =
        new org.apache.hadoop.fs.Path(hive.embedded().home().toString());
    for (String shared : List.of("", "/install", "/scratch", "/tez-staging")) {
      FileSystem.mkdirs(hdfs, home.suffix(shared), new FsPermission((short) 0777));
    }
    for (String table : List.of("clicks", "members")) {
      // Bob may list the files, so that Hive compiles his query and the probe gets its turn.
      for (FileStatus file : hdfs.listStatus(home.suffix("/warehouse/" + table))) {
        hdfs.setOwner(file.getPath(), "ann", null);
        hdfs.setPermission(file.getPath(), new FsPermission((short) 0600));
      }
    }
    Grants.select(hive, List.of("clicks", "members"), "ann");
  }

  private static Path keyStoreIn(Path folder) throws IOException, InterruptedException {
    Path keys = folder.resolve("server.jks");
    Command keytool =
        Command.of(
            new ProcessBuilder(
                Command.tool("keytool"),
                "-genkeypair",
                "-keyalg",
                "RSA",
                "-dname",
                "CN=localhost",
                "-ext",
                "SAN=dns:localhost,ip:127.0.0.1",
                "-keystore",
                keys.toString(),
                "-storepass",
                PASSWORD));
    assertThat(keytool.exitCode()).as(keytool.output()).isZero();
    return keys;
  }

  private static Client connect(String user, boolean doAs)
      throws IOException, InterruptedException {
    return new Client(hive, kerberos.connect(user, doAs ? asTheUser : asItselfOverTls));
  }

  @ParameterizedTest
  @CsvSource({"true, ann", "false, hive"})
  void runsEachRemedyAndReadsOnlyAsTheJobDoes(boolean doAs, String reader) throws Exception {
    OpenedFiles.forget();
    try (Client ann = connect("ann", doAs)) {
      // With a filter of its own, so that no other test has left its sample in the cache.
      assertThat(ann.run("EXPLAIN " + JOIN + " WHERE c.id > -1").text()).contains("a sample of");
      assertThat(OpenedFiles.readersOf("clicks")).as("the probe").containsExactly(reader);

      for (Map.Entry<String, String> each : QUERIES.entrySet()) {
        String remedy = each.getKey();
        ann.set("unskew.remedy=" + (remedy.matches("salt|bypass") ? remedy : "auto"));
        assertThat(compare(ann, each.getValue())).isCuredBy(remedy).isBalancedWithin(1.3);
      }
      assertThat(compare(ann.set("unskew.remedy=auto"), HIDDEN_JOIN)).isSplitWithin(1.3);

      ann.set("hive.optimize.sort.dynamic.partition.threshold=1");
      assertThat(
              new Comparison(write(ann.set("unskew.mode=off")), write(ann.set("unskew.mode=on"))))
          .isSplitWithin(1.5);

      ann.set(
          "hive.map.aggr.hash.min.reduction=0.5",
          "hive.groupby.mapaggr.checkinterval=1000",
          "hive.vectorized.execution.enabled=false");
      assertThat(compare(ann, RARE_GROUPS)).isChangedBy("aggregation").isBalancedWithin(1.3);
    }
    assertThat(OpenedFiles.readersOf("clicks")).containsExactly(reader);
  }

  private static Outcome write(Client client) throws SQLException {
    client.run("CREATE TEMPORARY TABLE parted (id INT) PARTITIONED BY (channel STRING)");
    Outcome written =
        client
            .run("INSERT INTO parted SELECT id, channel FROM clicks")
            .withRows(client.run("SELECT * FROM parted").rows());
    client.run("DROP TABLE parted");
    return written;
  }

  private static Comparison compare(Client client, String sql) throws SQLException {
    if (!STOCK.containsKey(sql)) {
      STOCK.put(sql, client.set("unskew.mode=off").run(sql));
    }
    return new Comparison(STOCK.get(sql), client.set("unskew.mode=on").run(sql));
  }

  @Test
  void samplesNoFileThatItsUserCannotReadEvenAfterAnotherUserHas() throws Exception {
    try (Client ann = connect("ann", true);
        Client bob = connect("bob", true)) {
      assertThat(ann.run("EXPLAIN " + JOIN).text()).contains("a sample of");
      OpenedFiles.forget();

      assertThat(bob.run("EXPLAIN " + JOIN).text())
          .contains(Refusal.NOT_AUTHORIZED.reason())
          .doesNotContain("a sample of", "met a fault");
      assertThat(OpenedFiles.readersOf("clicks")).isEmpty();
    }
  }

  @Test
  void samplesNothingForAUserWhomHiveRefuses() throws Exception {
    OpenedFiles.forget();
    try (Client bob = connect("bob", false)) {
      for (String sql : List.of(JOIN, "EXPLAIN " + JOIN)) {
        assertThatThrownBy(() -> bob.run(sql)).hasMessageContaining("Permission denied");
      }
    }
    assertThat(OpenedFiles.readersOf("clicks")).isEmpty();
  }

  @Test
  void theCommandLogsInWithATicketOverTlsAndHttp(@TempDir Path folder) throws Exception {
    String file = Files.writeString(folder.resolve("join.sql"), JOIN).toString();
    String ticket = kerberos.ticketOf("ann").toString();
    for (EmbeddedServer server : List.of(asTheUser, asItselfOverTls, overHttps)) {
      Command command =
          Command.run(
              Map.of("KRB5CCNAME", ticket, "UNSKEW_URL", server.url()),
              server.equals(overHttps) ? "compare" : "explain",
              file);

      assertThat(command.exitCode()).as(command.output()).isZero();
      assertThat(command.output())
          .contains("Reducer 2")
          .containsIgnoringCase("cured")
          .doesNotContain(PASSWORD);
    }
  }

  @Test
  void theCommandNamesAMissingTicket(@TempDir Path folder) throws Exception {
    for (EmbeddedServer server : List.of(asTheUser, overHttps)) {
      Command command =
          Command.run(
              Map.of("KRB5CCNAME", folder.resolve("none").toString(), "UNSKEW_URL", server.url()),
              "doctor",
              "default");

      assertThat(command.exitCode()).isEqualTo(2);
      assertThat(command.output()).contains("kinit").doesNotContain(PASSWORD);
    }
  }
}
