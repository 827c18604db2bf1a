package io.unskew.it.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unskew.embedded.EmbeddedServer;
import io.unskew.it.Shop;
import io.unskew.it.Templates;
import io.unskew.it.TestHive;
import io.unskew.it.runtime.Prerequisites;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tez on YARN, with the jar on no class path at all: not the containers', and not the server's. */
@Tag("long")
@ExtendWith(Prerequisites.Isolated.class)
class AddedJarIT {
  private static final String HOOK = "hive.semantic.analyzer.hook";
  private static final String HOOK_CLASS = "io.unskew.hook.SkewJoinHook";
  private static final URI JAR =
      Path.of(System.getProperty("root.dir"), "hook/target/unskew-hook.jar").toUri();

  private static TestHive hive;

  @BeforeAll
  static void start() throws IOException {
    assertThatThrownBy(() -> Class.forName(HOOK_CLASS)).isInstanceOf(ClassNotFoundException.class);
    Map<String, String> site = Yarn.start(1);
    site.put(HOOK, "");
    hive = Shop.open(TestHive.get(site));
    hive.session().close(); // Gives its containers back.
  }

  @Test
  void shipsFromTheAuxiliaryJarsPath() throws SQLException {
    try (EmbeddedServer server =
            hive.withSiteSetting(
                "hive.aux.jars.path", JAR.toString(), hive.embedded()::startServer);
        Client client = new Client(hive, server, "ann")) {
      assertBothRemediesWork(client.set(HOOK + "=" + HOOK_CLASS));
    }
  }

  /** Each session loads the jar anew, so the second meets what the first left in Hive's caches. */
  @Test
  void shipsFromTheSessionTrialAgainAndAgain() throws SQLException, IOException {
    try (EmbeddedServer server = hive.embedded().startServer()) {
      for (String user : List.of("ann", "bob")) {
        try (Client client = new Client(hive, server, user)) {
          client.set("hivevar:unskew_jar=" + JAR);
          String script = Files.readString(Templates.file("session-trial.sql"));
          for (String statement : script.replaceAll("(?m)^--.*", "").trim().split(";\\s*")) {
            client.run(statement);
          }
          assertBothRemediesWork(client);
        }
      }
    }
  }

  private static void assertBothRemediesWork(Client client) throws SQLException {
    for (String remedy : List.of("salt", "bypass")) {
      assertThat(client.set("unskew.remedy=" + remedy).query(Shop.JOIN))
          .isChangedBy(remedy)
          .isBalancedWithin(1.2);
    }
  }
}
