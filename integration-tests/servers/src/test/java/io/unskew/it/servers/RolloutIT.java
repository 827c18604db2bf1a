package io.unskew.it.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.unskew.embedded.EmbeddedHive;
import io.unskew.it.Comparison;
import io.unskew.it.Shop;
import io.unskew.it.Templates;
import io.unskew.it.TestHive;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.logging.log4j.core.config.Configurator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A first roll-out on HiveServer2: the advise, access and logging templates. */
@Tag("long")
class RolloutIT {
  private static TestHive hive;
  private static Path logs;

  @BeforeAll
  static void start() throws IOException {
    Map<String, String> site = Templates.site("hive-site-advise.xml", "hive-site-access.xml");
    site.put("hive.security.authorization.enabled", "true");
    site.putAll(Metric.JMX_ONLY);
    hive = Shop.open(TestHive.get(site));
    logs = hive.embedded().home();
    appendTheLoggingTemplate();
  }

  private static void appendTheLoggingTemplate() throws IOException {
    Path merged = logs.resolve("hive-log4j2.properties");
    try (InputStream servers = EmbeddedHive.class.getResourceAsStream("/log4j2.properties")) {
      String template = Files.readString(Templates.file("hive-log4j2-unskew.properties"));
      Files.writeString(merged, new String(servers.readAllBytes(), UTF_8) + template);
    }
    System.setProperty("hive.log.dir", logs.toString());
    Configurator.reconfigure(merged.toUri());
  }

  @Test
  void advisesInOneLineAndChangesNothing() throws Exception {
    try (Client client = new Client(hive, "ann")) {
      long shuffles = Metric.count("shuffles_advised");
      long advised = Metric.count("joins_advised");
      Comparison join = client.query(Shop.JOIN);
      assertThat(join).says("With unskew.mode=on: Hot rows").isUntouched();
      assertThat(join.hooked().messages()).hasSize(1);
      assertThat(Metric.count("joins_advised")).isEqualTo(advised + 1);
      assertThat(Metric.count("shuffles_advised")).isEqualTo(shuffles + 1);
    }
  }

  @Test
  void letsASessionOptInAndAuditsIt() throws Exception {
    try (Client client = new Client(hive, "bob").set("unskew.mode=on", "unskew.remedy=salt")) {
      long cured = Metric.count("shuffles_cured");
      Comparison join = client.query(Shop.JOIN);
      assertThat(Metric.count("shuffles_cured")).isEqualTo(cured + 1);
      assertThat(join).isBalancedWithin(1.2);
      assertThat(join.hooked().messages()).hasSize(1);

      List<String> lines = Files.readAllLines(logs.resolve("unskew-audit.log"));
      lines.removeIf(line -> !line.contains("\"bob\""));
      assertThat(lines).hasSize(2).noneMatch(line -> line.contains("best-seller"));
      JsonNode entry = new ObjectMapper().readTree(lines.get(0).split(" ", 2)[1]);
      assertThat(join.hooked().console()).contains("queryId=" + entry.get("query").asText() + ")");
      assertThat(entry.get("user").asText()).isEqualTo("bob");
      assertThat(entry.get("tables").asText()).isEqualTo("orders, products");
      assertThat(entry.get("remedy").asText()).isEqualTo("salt");
      assertThat(entry.get("applied").asBoolean()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"unskew.admin.enabled=true", "hive.semantic.analyzer.hook=", "other.mode=on"})
  void whitelistAdmitsNothingElse(String setting) throws SQLException {
    try (Client client = new Client(hive, "eve")) {
      assertThatThrownBy(() -> client.set(setting)).hasMessageContaining("not in list of params");
    }
  }
}
