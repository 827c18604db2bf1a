package io.unskew.exec.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.io.BytesWritable;
import org.junit.jupiter.api.Test;

/** The packed table against a map. */
class RowsByKeyTest {
  private final RowsByKey rows = new RowsByKey();

  private static BytesWritable bytes(String text) {
    return new BytesWritable(text.getBytes(UTF_8));
  }

  private List<String> valuesOf(String key) {
    List<String> values = new ArrayList<>();
    StoredRow row = rows.find(bytes(key));
    for (boolean more = row != null; more; more = row.advance()) {
      values.add(new String(row.bytes(), row.valueStart(), row.valueLength(), UTF_8));
    }
    return values;
  }

  @Test
  void keepsRowsOfEveryWidthAsItGrows() {
    Random random = new Random(1);
    Map<String, List<String>> expected = new HashMap<>();
    for (int row = 0; row < 20_000; row++) {
      String key = Integer.toString(random.nextInt(10_000)).substring(1);
      int width = random.nextInt(row % 200 == 0 ? 300_000 : 30);
      String value = String.join("", Collections.nCopies(width / 5, Integer.toString(row)));
      rows.add(bytes(key), bytes(value));
      expected.computeIfAbsent(key, absent -> new ArrayList<>()).add(value);
    }

    expected.forEach(
        (key, values) -> assertThat(valuesOf(key)).containsExactlyInAnyOrderElementsOf(values));
    assertThat(valuesOf("absent")).isEmpty();
  }

  @Test
  void tellsApartKeysWithOneHash() {
    Map<Integer, String> byHash = new HashMap<>();
    String key = null;
    String twin = null;
    for (int number = 0; twin == null; number++) {
      key = "key" + number;
      twin = byHash.put(KeyTable.hashOf(key.getBytes(UTF_8), key.length()), key);
    }

    rows.add(bytes(key), bytes("one"));
    assertThat(valuesOf(twin)).isEmpty();
    rows.add(bytes(twin), bytes("other"));
    assertThat(valuesOf(key)).containsExactly("one");
    assertThat(valuesOf(twin)).containsExactly("other");
  }
}
