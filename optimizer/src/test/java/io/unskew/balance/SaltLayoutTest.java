package io.unskew.balance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.remedy.salt.task.Router;
import io.unskew.remedy.salt.task.RoutingStage;
import io.unskew.remedy.salt.task.Salt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The arithmetic of the salt, through the routers that the tasks use. */
class SaltLayoutTest {
  private static final AdminLimits LIMITS =
      new AdminLimits(1, 4096, Long.MAX_VALUE, 0, 0, 0, false);

  private static KeyProfile exactly(int[] hashes) {
    return KeyProfile.measured(
        singletonList(SampleRun.sampled(Arrays.stream(hashes).mapToLong(KeyIds::of).toArray(), 1)),
        0,
        Collections.emptyMap());
  }

  private static SaltLayout plan(
      int reducers, boolean[] spreadable, long maxCopies, KeyProfile... inputs) {
    return SaltLayout.plan(
        new Skew(new KeyCensus(Arrays.asList(inputs)), reducers, reducers, LIMITS),
        new SaltConstraints(spreadable, true, maxCopies, 0));
  }

  /** For each row of an input, the reducers that get it. */
  private static List<BitSet> route(SaltLayout layout, int input, int[] hashes, Salt salt)
      throws IOException {
    List<BitSet> reducersOfRows = new ArrayList<>();
    Router router =
        new Router(
            new RoutingStage.Salted(layout.routes(input), salt, layout.rehashes()),
            3,
            (counter, count) -> {},
            (key, value) -> {
              BitSet ofRow = reducersOfRows.get(reducersOfRows.size() - 1);
              int reducer = Hashes.reducerOf(key.hashCode(), layout.loads().reducers());
              assertThat(ofRow.get(reducer)).as("a row reaches a reducer twice").isFalse();
              ofRow.set(reducer);
            });
    for (int hash : hashes) {
      HiveKey key = new HiveKey(new byte[0], hash);
      key.setDistKeyLength(0);
      BytesWritable value =
          new BytesWritable(Integer.toString(reducersOfRows.size()).getBytes(UTF_8));
      reducersOfRows.add(new BitSet());
      router.collect(key, value);
      assertThat(key.hashCode()).as("the key is left as it was found").isEqualTo(hash);
    }
    return reducersOfRows;
  }

  private static int[] skewedKeys(SplittableRandom random) {
    double skew = 1 + 6 * random.nextDouble();
    int step = random.nextBoolean() ? 1 : 12;
    return random
        .doubles(random.nextInt(20, 90))
        .mapToInt(x -> step * (int) (12 * Math.pow(x, skew)))
        .toArray();
  }

  @Test
  void rowsWithEqualKeysMeetExactlyOnceAndUnspreadableRowsSeeAllTheirMatches() throws IOException {
    for (int seed = 0; seed < 150; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      int[][] keys = {skewedKeys(random), skewedKeys(random), skewedKeys(random)};
      boolean[] spreadable = {random.nextInt(4) > 0, random.nextBoolean(), random.nextBoolean()};
      SaltLayout layout =
          plan(
              random.nextInt(2, 25),
              spreadable,
              random.nextInt(2000),
              exactly(keys[0]),
              exactly(keys[1]),
              exactly(keys[2]));
      Salt salt = Salt.values()[random.nextInt(Salt.values().length)];
      List<List<BitSet>> reducers = new ArrayList<>();
      for (int input = 0; input < keys.length; input++) {
        reducers.add(route(layout, input, keys[input], salt));
        assertThat(
                spreadable[input]
                    || layout.routes(input).stream().allMatch(route -> route.choices() == 1))
            .as("seed %d", seed)
            .isTrue();
      }
      assertThat(meetings(keys, reducers).distinct())
          .as("meetings of three rows, seed %d", seed)
          .isSubsetOf(1);
    }
  }

  private static IntStream meetings(int[][] keys, List<List<BitSet>> reducers) {
    return IntStream.range(0, keys[0].length)
        .flatMap(
            a ->
                rowsWith(keys[1], keys[0][a])
                    .flatMap(
                        b ->
                            rowsWith(keys[2], keys[0][a])
                                .map(
                                    c -> {
                                      BitSet common = (BitSet) reducers.get(0).get(a).clone();
                                      common.and(reducers.get(1).get(b));
                                      common.and(reducers.get(2).get(c));
                                      return common.cardinality();
                                    })));
  }

  private static IntStream rowsWith(int[] keys, int key) {
    return IntStream.range(0, keys.length).filter(row -> keys[row] == key);
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 200, 1000})
  void evensOutZipfKeys(int reducers) {
    KeyProfile facts = Population.zipf(new SplittableRandom(reducers), 1.1).sample(reducers);

    assertThat(
            plan(
                    reducers,
                    new boolean[] {true, true},
                    Long.MAX_VALUE,
                    facts,
                    KeyProfile.unknown(1e6))
                .loads()
                .imbalance())
        .isLessThan(1.1);
  }

  @Test
  void givesEachKeyTheFanOutThatItNeeds() {
    int[] keys =
        IntStream.range(0, 100_000)
            .map(row -> row < 30_000 ? -1 : row < 30_500 ? -2 : row)
            .toArray();
    SaltLayout layout =
        plan(
            100, new boolean[] {true, false}, Long.MAX_VALUE, exactly(keys), KeyProfile.unknown(0));

    assertThat(layout.routes(0).stream().map(Route::choices)).containsExactlyInAnyOrder(100, 11);
  }

  @Test
  void copiesNoMoreThanTheLimit() {
    int[] hot = new int[50_000];
    SaltLayout layout =
        plan(1000, new boolean[] {true, false}, 20_000, exactly(hot), exactly(new int[1000]));

    assertThat(layout.copies()).isBetween(19_000.0, 20_000.0);
  }
}
