package io.unskew.it.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Gives;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import io.unskew.it.faults.Same;
import io.unskew.it.runtime.Prerequisites;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No task saves a row of an encryption zone in the scratch folder, which lies outside. */
@Tag("long")
@ExtendWith(Prerequisites.Isolated.class)
class EncryptionIT {
  private static final String SAVES_ROWS = "Replay Log|Unmatched Copies";
  private static final String VERSIONED =
      "SELECT o.id, p.version FROM orders o JOIN (SELECT product, same(category) version FROM %s) p ON o.product = p.product";

  private static TestHive hive;

  @BeforeAll
  static void start() throws IOException, GeneralSecurityException {
    java.nio.file.Path home =
        Files.createTempDirectory(java.nio.file.Path.of("").toAbsolutePath(), "zones");
    Map<String, String> keys =
        Map.of("hadoop.security.key.provider.path", "jceks://file" + home.resolve("keys.jks"));
    Configuration conf = new Configuration();
    keys.forEach(conf::set);
    MiniDFSCluster hdfs = new MiniDFSCluster.Builder(conf, home.resolve("hdfs").toFile()).build();
    hdfs.waitActive();
    DFSTestUtil.createKey("secret", hdfs, conf);
    hdfs.getFileSystem().mkdirs(new Path("/zone"));
    hdfs.getFileSystem().createEncryptionZone(new Path("/zone"), "secret");
    String zone = hdfs.getURI() + "/zone/";
    hive = Shop.open(TestHive.get(keys));
    hive.execute(
        "CREATE TEMPORARY FUNCTION same AS '" + Same.class.getName() + "'",
        "CREATE EXTERNAL TABLE plain STORED AS ORC LOCATION '"
            + hdfs.getURI()
            + "/plain' AS SELECT * FROM products",
        "CREATE EXTERNAL TABLE secret STORED AS ORC LOCATION '"
            + zone
            + "secret' AS SELECT * FROM products",
        "CREATE EXTERNAL TABLE partly_secret (product STRING, product_no INT, category STRING, weight INT) PARTITIONED BY (day INT) STORED AS ORC",
        "ALTER TABLE partly_secret ADD PARTITION (day = 1) LOCATION '" + zone + "secret'",
        "ANALYZE TABLE partly_secret PARTITION (day = 1) COMPUTE STATISTICS",
        "CREATE EXTERNAL TABLE secret_target (id INT, version STRING) LOCATION '"
            + zone
            + "target'");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        VERSIONED,
        "SELECT o.id, p.version FROM orders o JOIN (SELECT product, same(category) version FROM %s) p ON same(o.product) = p.product",
        "SELECT o.id, p.category FROM %s p LEFT JOIN orders o ON o.product = p.product AND o.amount > p.weight"
      })
  void savesNoRowOfATableOrAPartitionInAZone(String sql) {
    assertThat(hive.explain(sql.formatted("plain"))).containsPattern(SAVES_ROWS);
    assertThat(hive.explain(sql.formatted("secret"))).doesNotContainPattern(SAVES_ROWS);
    assertThat(hive.explain(sql.formatted("partly_secret"))).doesNotContainPattern(SAVES_ROWS);
  }

  @Test
  @Gives(Refusal.ENCRYPTED)
  void savesNoRowOnItsWayIntoAZone() {
    assertThat(hive.explain("INSERT INTO secret_target " + VERSIONED.formatted("plain")))
        .contains(Refusal.ENCRYPTED.reason())
        .doesNotContainPattern(SAVES_ROWS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Window Ranges      | SELECT rank() OVER (PARTITION BY weight > 0 ORDER BY product) FROM %s",
        "Salted Reduce Sink | SELECT * FROM %s p LEFT JOIN slots s ON sign(p.weight) = s.shift AND IF(p.weight > 1, NULL, p.product_no) = s.slot"
      })
  void putsNoValueOfAZoneIntoThePlan(String operator, String sql) {
    assertThat(hive.explain(sql.formatted("plain"), "unskew.remedy=salt")).contains(operator);
    assertThat(hive.explain(sql.formatted("secret"), "unskew.remedy=salt"))
        .doesNotContain(operator);
  }

  @Test
  void stillCuresAJoinThatSavesNothing() {
    assertThat(hive.query(Shop.JOIN.replace("JOIN products", "JOIN secret"))).isBalancedWithin(1.1);
  }
}
