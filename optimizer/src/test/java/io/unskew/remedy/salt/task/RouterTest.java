package io.unskew.remedy.salt.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.balance.Route;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a task does with its routes. */
class RouterTest {
  private static final int[] EIGHT = IntStream.range(0, 8).toArray();
  private static final int HASH = 42;

  /** Each row is its key's one byte, then its value; the result has its reducer in front. */
  private static List<String> send(List<String> rows, Salt salt, Route... routes)
      throws IOException {
    List<String> sent = new ArrayList<>();
    Router router =
        new Router(
            new RoutingStage.Salted(Arrays.asList(routes), salt, false),
            0,
            (counter, count) -> {},
            (key, value) ->
                sent.add(
                    key.hashCode()
                        + ":"
                        + (char) key.getBytes()[0]
                        + new String(value.copyBytes(), UTF_8)));
    for (String row : rows) {
      HiveKey key = new HiveKey(new byte[] {(byte) row.charAt(0), 9}, HASH);
      key.setDistKeyLength(1);
      router.collect(key, new BytesWritable(row.substring(1).getBytes(UTF_8)));
    }
    return sent;
  }

  @ParameterizedTest
  @CsvSource({"ROW_HASH, true", "TASK, true", "TURNS_PER_KEY, false"})
  void aSaltForReducersIgnoresTheOrderOfRowsEvenWhenKeysShareAHash(Salt salt, boolean withValues)
      throws IOException {
    List<String> rows =
        IntStream.range(0, 501)
            .mapToObj(i -> (i % 3 == 0 ? "a" : "b") + (withValues ? i % 50 : ""))
            .collect(toList());
    List<String> first = send(rows, salt, new Route(HASH, null, EIGHT, 1));
    Collections.shuffle(rows, new Random(1));

    assertThat(send(rows, salt, new Route(HASH, null, EIGHT, 1)))
        .containsExactlyInAnyOrderElementsOf(first);
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 1000, 5000, 300_000})
  void turnsStayWithinTwoPercent(int rows) throws IOException {
    Map<String, Long> loads =
        send(Collections.nCopies(rows, "a"), Salt.TURNS, new Route(HASH, null, EIGHT, 1)).stream()
            .collect(Collectors.groupingBy(row -> row, Collectors.counting()));

    assertThat(loads.values()).hasSize(8).allMatch(load -> load <= 1.02 * rows / 8);
  }

  @Test
  void aRouteForANullKeyLeavesAKeyThatSharesItsHash() throws IOException {
    Route nullKey = new Route(HASH, new byte[] {'n'}, new int[] {5}, 1);
    List<String> rows = Arrays.asList("n", "k");

    assertThat(send(rows, Salt.TURNS, nullKey)).containsExactly("5:n", "42:k");
    assertThat(send(rows, Salt.TURNS, nullKey, new Route(HASH, null, new int[] {1, 2}, 2)))
        .containsExactly("5:n", "1:k", "2:k");
  }
}
