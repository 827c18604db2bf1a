package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.HiveSession;
import io.unskew.it.faults.NaiveSaltHook;
import io.unskew.verdict.Refusal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.io.DefaultHivePartitioner;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Plans in which a salt gives wrong rows: Unskew returns the right ones, and a naive salt does not.
 */
class GuardsIT {
  private static final String[] MERGED_SHUFFLES = {
    "hive.auto.convert.join.noconditionaltask=false",
    "hive.convert.join.bucket.mapjoin.tez=false",
    "hive.default.nulls.last=false"
  };
  private static final String FROM = " FROM orders o JOIN products p ON o.product = p.product";

  private final TestHive hive = Shop.open();
  private final List<HiveSession> sessions = new ArrayList<>();

  @AfterEach
  void closeSessions() {
    sessions.forEach(HiveSession::close);
  }

  private Outcome naively(String sql, String... settings) {
    return hive.run(sql, TestHive.with(settings, NaiveSaltHook.INSTALLED));
  }

  /** Returns the comparison with Unskew, having seen a naive salt return other rows. */
  private ComparisonAssert whereANaiveSaltIsWrong(String sql, String... settings) {
    Comparison guarded = hive.query(sql, settings);
    assertThat(new Comparison(guarded.stock(), naively(sql, settings)).difference().size())
        .as("rows that a naive salt gets wrong")
        .isPositive();
    return assertThat(guarded).returnsTheSameRowsAsStockHive();
  }

  @Test
  void theNaiveSaltIsRightWhereNoGuardIsNeeded() {
    assertThat(new Comparison(hive.run(Shop.JOIN, "unskew.mode=off"), naively(Shop.JOIN)))
        .returnsTheSameRowsAsStockHive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"LEFT SEMI", "LEFT", "FULL"})
  void neverSpreadsTheSideThatAnotherIsTestedAgainst(String kind) {
    // The one order that fits a best seller's row lies in only one of the parts.
    String sql =
        "SELECT p.product, p.weight FROM products p %s JOIN orders o ON o.product = p.product AND o.id < p.weight + 9"
            .formatted(kind);
    whereANaiveSaltIsWrong(sql, NaiveSaltHook.SPREAD + "=1", "hive.cbo.enable=false");
  }

  @Test
  void givesAShuffleOfItsOwnToAGroupByInTheJoinsReducer() {
    whereANaiveSaltIsWrong(
            "SELECT o.product, count(*)" + FROM + " GROUP BY o.product", MERGED_SHUFFLES)
        .salts();
  }

  @Test
  @Gives(Refusal.GROUPING_FOLLOWS)
  void leavesAJoinWhoseReducerAlsoCollects() {
    whereANaiveSaltIsWrong(
            "SELECT o.product, size(collect_set(o.id))" + FROM + " GROUP BY o.product",
            MERGED_SHUFFLES)
        .isLeftAloneBecause(Refusal.GROUPING_FOLLOWS);
  }

  @Test
  @Gives(Refusal.ORDERING_FOLLOWS)
  void leavesAJoinWhoseReducerAlsoClusters() {
    String sql = "SELECT o.product" + FROM + " CLUSTER BY product";

    Comparison guarded = hive.query(sql, MERGED_SHUFFLES);

    assertThat(guarded).isLeftAloneBecause(Refusal.ORDERING_FOLLOWS);
    assertThat(stretchesOfTheBestSeller(guarded.hooked())).isOne();
    assertThat(stretchesOfTheBestSeller(naively(sql, MERGED_SHUFFLES))).isGreaterThan(1);
  }

  private static long stretchesOfTheBestSeller(Outcome outcome) {
    return Pattern.compile("(best-seller\\n?)++").matcher(outcome.text()).results().count();
  }

  @Test
  @Gives(Refusal.LAYOUT_FOLLOWS)
  void leavesAJoinWhoseReducerAlsoWritesBuckets() {
    List<String> setUp =
        List.of(
            "DROP TABLE IF EXISTS buckets",
            "CREATE TABLE buckets (product STRING, id INT) CLUSTERED BY (product) SORTED BY (product) INTO 8 BUCKETS");
    String sql = "INSERT INTO buckets SELECT o.product, o.id" + FROM;
    String files = "SELECT INPUT__FILE__NAME, id FROM buckets WHERE id >= 0";

    assertThat(hive.write(setUp, sql, files, MERGED_SHUFFLES))
        .isLeftAloneBecause(Refusal.LAYOUT_FOLLOWS);
    List<String> right = hive.run(files).rows().stream().sorted().toList();
    hive.execute(setUp.toArray(String[]::new));
    naively(sql, MERGED_SHUFFLES);
    assertThat(hive.run(files).rows().stream().sorted().toList().equals(right))
        .as("a naive salt keeps the buckets")
        .isFalse();
  }

  @Test
  void pinsTheReducersThatHiveLetsTezMerge() {
    whereANaiveSaltIsWrong(
            "SELECT o.id, p.category FROM orders o JOIN products p ON o.product_no = p.product_no",
            "mapreduce.job.reduces=-1",
            "hive.tez.auto.reducer.parallelism=true",
            "hive.exec.reducers.bytes.per.reducer=40000",
            "hive.tez.max.partition.factor=4",
            NaiveSaltHook.PINS + "=false")
        .isEvenedOut();
  }

  @Test
  void pinsTheReducersThatTezMergesOfItsOwnAccord() {
    HiveSession merging =
        hive.embedded()
            .openSession("hive", Map.of("tez.shuffle-vertex-manager.enable.auto-parallel", "true"));
    sessions.add(merging);
    Function<String[], Outcome> run =
        settings -> Outcome.of(hive.embedded(), merging, Shop.JOIN, TestHive.settings(settings));
    Outcome stock = run.apply(new String[] {"unskew.mode=off"});
    Outcome naive =
        run.apply(new String[] {NaiveSaltHook.INSTALLED, NaiveSaltHook.PINS + "=false"});

    assertThat(new Comparison(stock, run.apply(new String[0]))).isBalancedWithin(1.1);
    assertThat(naive.rows().size()).isGreaterThan(stock.rows().size());
  }

  @Test
  @Gives(Refusal.BUCKET_JOIN_FOLLOWS)
  void leavesAJoinWhosePartitioningABucketMapJoinReuses() {
    hive.once(
        "catalogue",
        "CREATE TABLE catalogue STORED AS ORC AS SELECT IF(n < 2, 'best-seller', concat('p', n)) product, concat('c', n) category FROM numbers",
        "CREATE TABLE weights (product STRING, weight INT) CLUSTERED BY (product) INTO 4 BUCKETS STORED AS ORC",
        "INSERT INTO weights SELECT product, weight FROM products");
    String sql =
        "SELECT o.id, o.product, c.product, c.category, w.weight FROM orders o JOIN catalogue c ON o.product = c.product LEFT JOIN weights w ON o.product = w.product";
    String[] settings = {
      "hive.auto.convert.join=true",
      "hive.auto.convert.join.noconditionaltask.size=120000",
      "hive.cbo.enable=false"
    };

    assertThat(hive.explain(sql, settings)).contains("CUSTOM_SIMPLE_EDGE", "Merge Join Operator");
    whereANaiveSaltIsWrong(sql, settings).isLeftAloneBecause(Refusal.BUCKET_JOIN_FOLLOWS);
  }

  @Test
  @Gives(Refusal.SORT_MERGE)
  void leavesAJoinThatMergesTwoAggregations() {
    String sql =
        "SELECT a.product, a.c, b.c FROM (SELECT product, count(*) c FROM orders GROUP BY product) a"
            + " JOIN (SELECT product, count(*) c FROM products GROUP BY product) b ON a.product = b.product";
    String[] settings = {
      "hive.auto.convert.join=true",
      "hive.auto.convert.join.noconditionaltask.size=1",
      "hive.map.aggr=false",
      "hive.auto.convert.sortmerge.join.reduce.side=true"
    };
    assertThat(hive.explain(sql, settings)).contains("Dummy Store");
    naively(Shop.JOIN, settings);
    whereANaiveSaltIsWrong(sql, settings).isLeftAloneBecause(Refusal.SORT_MERGE);
  }

  @Test
  void copiesANullThatCanMatch() {
    whereANaiveSaltIsWrong(
            "SELECT o.id, c.name FROM orders o JOIN customers c ON o.customer <=> c.customer",
            NaiveSaltHook.COPIES + "=false")
        .isBalancedWithin(1.1);
  }

  @Test
  void keepsAFloatingPointZeroApartFromItsNegative() {
    hive.once(
        "zeros",
        "CREATE TABLE zeros STORED AS ORC AS SELECT n, IF(n % 2 = 0, 0D, CAST(n AS DOUBLE)) k FROM numbers",
        "CREATE TABLE signed STORED AS ORC AS SELECT n, CAST(IF(n = 0, '-0.0', CAST(n AS STRING)) AS DOUBLE) k FROM numbers WHERE n < 100");
    whereANaiveSaltIsWrong("SELECT z.n, s.n FROM zeros z JOIN signed s ON z.k = s.k")
        .isBalancedWithin(1.2);
  }

  /** On some of these counts Hive's plan brings '-0' to the reducer of 0, and joins them. */
  @Test
  void spreadsTheZeroOfAnIntegerThatMeetsText() {
    hive.once(
        "guests",
        "CREATE TABLE guests STORED AS ORC AS SELECT n, IF(n % 10 < 8, 0, n % 500) k FROM numbers",
        "CREATE TABLE spellings STORED AS ORC AS SELECT n, IF(n = 500, '-0', CAST(n AS STRING)) k FROM numbers WHERE n <= 500");
    Set<Integer> sizes = new HashSet<>();
    for (int reducers : new int[] {3, 4, 5, 6, 7, 8}) {
      Comparison zero =
          hive.query(
              "SELECT g.n, s.n FROM guests g LEFT JOIN spellings s ON g.k = s.k",
              "mapreduce.job.reduces=" + reducers);
      assertThat(zero).salts().isBalancedWithin(1.25);
      sizes.add(zero.stock().rows().size());
    }
    assertThat(sizes).as("with and without the matches of '-0'").hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void joinsPaddedCharactersWhicheverSideIsVectorized(String vectorized) {
    hive.once(
        "padded",
        "CREATE TABLE padded (id INT, code CHAR(14)) STORED AS ORC",
        "INSERT INTO padded SELECT id, concat(product, space(id % 3)) FROM orders",
        "CREATE TABLE codes (code CHAR(12), weight INT) STORED AS AVRO",
        "INSERT INTO codes SELECT product, weight FROM products");
    String sql = "SELECT o.id, c.weight FROM padded o JOIN codes c ON o.code = c.code";
    assertThat(
            hive.query(
                sql,
                "mapreduce.job.reduces=-1",
                "hive.exec.reducers.max=8",
                "hive.vectorized.use.row.serde.deserialize=" + vectorized))
        .isBalancedWithin(1.1);
  }

  @Test
  void leavesACrossProduct() {
    assertThat(
            hive.query(
                "SELECT o.id, s.slot FROM orders o, (SELECT * FROM slots WHERE slot < 2) s",
                "hive.tez.cartesian-product.enabled=false"))
        .isLeftAloneBecause(Refusal.NO_KEYS);
  }

  @Test
  @Gives(Refusal.UNIQUE_JOIN)
  void leavesAUniqueJoin() {
    assertThat(
            hive.query(
                "FROM UNIQUEJOIN PRESERVE orders o (o.product), PRESERVE products p (p.product) SELECT o.id, p.weight"))
        .isLeftAloneBecause(Refusal.UNIQUE_JOIN);
  }

  @Test
  @Gives(Refusal.CUSTOM_PARTITIONER)
  void leavesAJoinWithACustomPartitioner() {
    assertThat(hive.query(Shop.JOIN, "hive.mapred.partitioner=" + Halving.class.getName()))
        .isLeftAloneBecause(Refusal.CUSTOM_PARTITIONER);
    assertThat(
            naively(Shop.JOIN, "hive.mapred.partitioner=" + Halving.class.getName()).rows().size())
        .isGreaterThan(hive.run(Shop.JOIN).rows().size());
  }

  /** Sends neighbouring hashes to one reducer. */
  public static final class Halving<K, V> extends DefaultHivePartitioner<K, V> {
    @Override
    public int getPartition(K key, V value, int reducers) {
      return (key.hashCode() >>> 1) % reducers;
    }
  }
}
