package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.StagesAFault;
import io.unskew.verdict.Refusal;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.hive.ql.hooks.ExecuteWithHookContext;
import org.apache.hadoop.hive.ql.hooks.HookContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who can switch Unskew off, and whose word counts. */
class AdminIT {
  private static final String REPORT = "unskew.report.all=true";
  private static final String SALTED = "Salted Reduce Sink";

  private final TestHive hive = Shop.open();

  @Test
  void sessionOptsOut() {
    assertThat(hive.explain(Shop.JOIN, "unskew.remedy=salt")).contains(SALTED);
    assertThat(hive.explain(Shop.JOIN, "unskew.remedy=salt", "unskew.mode=off"))
        .doesNotContain(SALTED, "Unskew");
  }

  @Test
  void tableOptsOutOnEitherSideOfAJoin() {
    hive.execute(
        "CREATE TABLE private_orders STORED AS ORC TBLPROPERTIES ('unskew.mode'='off') AS SELECT * FROM orders",
        "CREATE TABLE private_products STORED AS ORC TBLPROPERTIES ('unskew.mode'='off') AS SELECT * FROM products");
    assertThat(hive.query(Shop.JOIN.replace("orders", "private_orders")))
        .isLeftAloneBecause(Refusal.TABLE_OPTED_OUT);
    assertThat(hive.explain(Shop.JOIN.replace("products", "private_products")))
        .contains(Refusal.TABLE_OPTED_OUT.reason());
  }

  @Test
  @Gives(Refusal.TABLE_OPTED_OUT)
  void tableOptsOutOfTheJoinsThatItFeedsThroughAnother() {
    hive.execute(
        "CREATE TABLE private_slots STORED AS ORC TBLPROPERTIES ('unskew.mode'='off') AS SELECT * FROM slots");
    String sql =
        "SELECT o.id, s.shift, p.category FROM orders o JOIN %s s ON o.slot = s.slot JOIN products p ON o.product = p.product";
    String inOrder = "hive.cbo.enable=false";
    assertThat(hive.explain(sql.formatted("slots"), inOrder)).contains("reducers run:");
    assertThat(hive.explain(sql.formatted("private_slots"), inOrder))
        .contains(Refusal.TABLE_OPTED_OUT.reason())
        .doesNotContain("reducers run:", "sample");
  }

  @Test
  @Gives(Refusal.STOPPED)
  void adminStopsItWithoutARestartAndNoUserUndoesThat() {
    String undo = "unskew.admin.enabled=true";
    assertThat(
            hive.withSiteSetting(
                "unskew.admin.enabled",
                "false",
                () -> hive.query(Shop.JOIN, undo, "unskew.mode=on")))
        .isLeftAloneBecause(Refusal.STOPPED);
    assertThat(hive.explain(Shop.JOIN)).contains("reducers run:");
  }

  @ParameterizedTest
  @CsvSource({
    "unskew.admin.max.hot.keys, left alone",
    "unskew.admin.max.probe.timeout.ms, sampling was cut short after 0 ms"
  })
  void noUserRaisesAnAdminsLimit(String limit, String effect) {
    String raise = limit + "=5000";
    assertThat(hive.withSiteSetting(limit, "0", () -> hive.explain(Shop.JOIN, raise, REPORT)))
        .contains(effect);
    assertThat(hive.explain(Shop.JOIN, raise, REPORT)).doesNotContain(effect);
  }

  @Test
  void shipsTheJarBesideThoseThatTheSessionNames() {
    String other = Test.class.getProtectionDomain().getCodeSource().getLocation().toString();
    hive.run(
        Shop.JOIN,
        "hive.aux.jars.path=" + other,
        "hive.exec.post.hooks=" + ShippedJars.class.getName());
    assertThat(ShippedJars.LAST.get()).startsWith(other + ",").matches(".*/unskew-hook-\\w+\\.jar");
  }

  @Test
  @StagesAFault
  void mistypedStopStillStopsIt() {
    assertThat(hive.withSiteSetting("unskew.admin.enabled", "no", () -> hive.query(Shop.JOIN)))
        .says("unskew.admin.enabled must be true or false, not 'no'")
        .isUntouched();
  }

  /** Notes the jars that Tez was told to ship, which only the query's own settings hold. */
  public static final class ShippedJars implements ExecuteWithHookContext {
    static final AtomicReference<String> LAST = new AtomicReference<>();

    @Override
    public void run(HookContext context) {
      LAST.set(context.getConf().get("hive.aux.jars.path"));
    }
  }
}
