package io.unskew.it.runtime;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Comparison;
import io.unskew.it.Outcome;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hive closes a failed attempt's operators as if all were well. Its rows must not be kept. */
@ExtendWith(Prerequisites.class)
@Tag("long")
class FailedAttemptIT {
  private static final AtomicInteger HOT_ROWS_UNTIL_THE_FAULT = new AtomicInteger();

  /**
   * A reducer that starts early would hold the only slot while it waits for the second attempt, and
   * Hive 3's local Tez never takes a slot back. Another queue gets a new session, which reads
   * these.
   */
  private static final String[] SETTINGS = {
    "hive.cbo.enable=false",
    "tez.queue.name=patient",
    "tez.shuffle-vertex-manager.min-src-fraction=1",
    "tez.shuffle-vertex-manager.max-src-fraction=1"
  };

  @AfterAll
  static void leaveAnOrdinarySession() {
    Shop.open().run("SELECT max(shift) FROM slots", "tez.queue.name=ordinary");
  }

  /** Returns its first argument, but fails once at a row whose second is the best seller. */
  public static final class Stumble extends GenericUDF {
    @Override
    public ObjectInspector initialize(ObjectInspector[] arguments) {
      return arguments[0];
    }

    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      if (MapredContext.get() != null
          && "best-seller".equals(String.valueOf(arguments[1].get()))
          && HOT_ROWS_UNTIL_THE_FAULT.decrementAndGet() == 0) {
        throw new HiveException("a passing fault");
      }
      return arguments[0].get();
    }

    @Override
    public String getDisplayString(String[] arguments) {
      return "stumble(" + String.join(", ", arguments) + ")";
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 | weight | products",
        "2 | shift  | products JOIN slots ON product_no = slot",
        "1 | n      | (SELECT product, row_number() OVER (PARTITION BY product ORDER BY category) n FROM products) t WHERE n = 1"
      })
  void leavesNoVersionBehind(int hotRow, String column, String from) {
    TestHive hive =
        Shop.open()
            .once(
                "stumble",
                "CREATE TEMPORARY FUNCTION stumble AS '" + Stumble.class.getName() + "'");
    String sql =
        "SELECT o.id, d.v FROM orders o JOIN (SELECT product, stumble(%s + length(uuid()), product) v FROM %s) d ON o.product = d.product"
            .formatted(column, from);
    HOT_ROWS_UNTIL_THE_FAULT.set(0);
    Outcome stock = hive.run(sql, with(SETTINGS, "unskew.mode=off"));
    HOT_ROWS_UNTIL_THE_FAULT.set(hotRow);
    Outcome hooked = hive.run(sql, SETTINGS);

    assertThat(HOT_ROWS_UNTIL_THE_FAULT).hasNegativeValue();
    assertThat(new Comparison(stock, hooked)).salts();
    assertThat(hooked.counter("ROWS_COPIED")).isPositive();
  }
}
