package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unskew.embedded.HiveSession;
import io.unskew.it.faults.PolicyAuthorizerFactory;
import io.unskew.it.faults.SpyFileSystem;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.hive.ql.hooks.PostExecutePrinter;
import org.apache.hadoop.hive.ql.security.SessionStateUserAuthenticator;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The probe learns, and tells, nothing that the query's user may not know. */
class AccessIT {
  private static final String JOIN =
      "SELECT o.id, p.category FROM guarded o JOIN products p ON o.product = p.product";

  private static final TestHive HIVE = Shop.open();

  private HiveSession session;

  @BeforeAll
  static void grant() throws Exception {
    SpyFileSystem.createOrders(HIVE, PolicyAuthorizerFactory.TABLE);
    HIVE.execute("ANALYZE TABLE guarded COMPUTE STATISTICS FOR COLUMNS");
    Grants.select(
        HIVE,
        List.of(PolicyAuthorizerFactory.TABLE, "products"),
        "alice",
        "bob",
        "colin",
        "mary",
        "fred",
        "ursula");
  }

  @AfterEach
  void logOut() {
    session.close();
  }

  private void logIn(String user) {
    session =
        HIVE.embedded()
            .openSession(
                user,
                TestHive.settings(
                    "hive.security.authorization.enabled=true",
                    "hive.security.authorization.manager="
                        + PolicyAuthorizerFactory.class.getName(),
                    "hive.security.authenticator.manager="
                        + SessionStateUserAuthenticator.class.getName(),
                    "hive.explain.user=false",
                    SpyFileSystem.INSTALLED));
    SpyFileSystem.reset();
  }

  private Outcome run(String sql, String... settings) {
    return Outcome.of(HIVE.embedded(), session, sql, TestHive.settings(settings));
  }

  private Comparison compare(String... settings) {
    Comparison both =
        new Comparison(
            run(JOIN, "unskew.mode=off"),
            run(JOIN, TestHive.with(settings, "unskew.report.all=true")));
    assertThat(both.hooked().console() + both.hooked().tasks()).doesNotContain("best-seller");
    return both;
  }

  @Test
  void aDeniedQueryAndItsExplainReadNoFile() {
    logIn("stranger");

    assertThatThrownBy(() -> run(JOIN)).hasMessageContaining("Permission denied");
    assertThatThrownBy(() -> run("EXPLAIN " + JOIN)).hasMessageContaining("Permission denied");
    run("EXPLAIN AUTHORIZATION " + JOIN);
    assertThat(SpyFileSystem.READERS).isEmpty();
  }

  @Test
  @Gives(Refusal.NOT_AUTHORIZED)
  void norWhereOnlyOneColumnIsDenied() {
    logIn("colin");

    assertThatThrownBy(() -> run(JOIN)).hasMessageContaining("column product");
    assertThat(run("EXPLAIN " + JOIN).text())
        .contains(Refusal.NOT_AUTHORIZED.reason())
        .doesNotContain("hot keys:", "column statistics");
    assertThat(SpyFileSystem.READERS).isEmpty();
  }

  @Test
  void eachUserSamplesAsThemselvesAndSharesNoSample() throws Exception {
    for (String user : List.of("alice", "bob")) {
      logIn(user);
      UserGroupInformation proxy = UserGroupInformation.createRemoteUser(user);
      PrivilegedExceptionAction<String> explain = () -> run("EXPLAIN " + JOIN).text();

      assertThat(proxy.doAs(explain)).contains("Salted Reduce Sink");
      assertThat(SpyFileSystem.READERS).containsOnly(user);

      SpyFileSystem.reset();
      assertThat(proxy.doAs(explain)).contains("Salted Reduce Sink");
      assertThat(SpyFileSystem.READERS).as("readers when the sample is cached").isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void aMaskedKeyIsSpreadByItsMaskedValue(String remedy) throws IOException {
    logIn("mary");

    assertThat(compare("unskew.remedy=" + remedy)).isEvenedOut();
    assertThat(run("EXPLAIN EXTENDED " + JOIN, "unskew.remedy=" + remedy).text())
        .doesNotContain("best-seller", "p111");
    assertThat(
            Files.readAllLines(HIVE.embedded().log()).stream()
                .filter(line -> line.contains("nskew") && !line.contains("Driver")))
        .isNotEmpty()
        .noneMatch(line -> line.contains("p111") || line.contains("best-seller"));
  }

  @Test
  void aRowFilterHidesTheHotKeyFromTheProbeToo() {
    logIn("fred");
    assertThat(compare()).isLeftAloneBecause(Refusal.EVEN).says("guarded: a sample of 12,000 rows");
  }

  @Test
  @Gives(Refusal.HIDDEN_ROWS)
  void nothingIsSampledBehindARowFilterThatCannotBeEvaluated() {
    logIn("ursula");

    assertThat(run("EXPLAIN " + JOIN).text())
        .contains(Refusal.HIDDEN_ROWS.reason())
        .doesNotContain("hot keys:");
    assertThat(SpyFileSystem.READERS).isEmpty();
    assertThat(compare()).isUntouched();
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void auditHooksSeeTheSameInputsOutputsAndLineage(String remedy) {
    logIn("alice");
    Comparison audited =
        HIVE.write(
            List.of("DROP TABLE IF EXISTS audited"),
            "CREATE TABLE audited AS " + Shop.JOIN,
            "SELECT * FROM audited",
            "hive.exec.post.hooks=" + PostExecutePrinter.class.getName(),
            "unskew.remedy=" + remedy);
    Function<Outcome, List<String>> seen =
        outcome -> outcome.console().lines().filter(line -> line.startsWith("POSTHOOK")).toList();

    assertThat(audited).isEvenedOut();
    assertThat(seen.apply(audited.hooked()))
        .anyMatch(line -> line.contains("Lineage"))
        .isEqualTo(seen.apply(audited.stock()));
  }
}
