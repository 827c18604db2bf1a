package io.unskew.it;

import java.util.Map;
import java.util.TreeMap;
import org.assertj.core.api.AssertProvider;

/** One statement, run on stock Hive and with the hook. */
public record Comparison(Outcome stock, Outcome hooked)
    implements AssertProvider<ComparisonAssert> {
  @Override
  public ComparisonAssert assertThat() {
    return new ComparisonAssert(this);
  }

  /** The rows that one side has more often than the other, with by how many; empty if none. */
  public Map<String, Long> difference() {
    Map<String, Long> surplus = new TreeMap<>();
    hooked.rows().forEach(row -> surplus.merge(row, 1L, Long::sum));
    stock.rows().forEach(row -> surplus.merge(row, -1L, Long::sum));
    surplus.values().removeIf(count -> count == 0);
    return surplus;
  }
}
