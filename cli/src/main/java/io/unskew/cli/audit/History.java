package io.unskew.cli.audit;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The runs of one shuffle of one statement. */
final class History {
  private static final int DAYS_KEPT = 7;

  private final Map<State, Long> runs = new EnumMap<>(State.class);
  private final NavigableMap<String, State> worstByDay = new TreeMap<>();
  private String lastTime = "";
  private @Nullable Entry last;

  void add(String time, Entry entry) {
    State state = entry.state();
    runs.merge(state, 1L, Long::sum);
    if (!time.isEmpty()) {
      worstByDay.merge(
          StringUtils.substringBefore(time, ' '),
          state,
          BinaryOperator.maxBy(Comparator.naturalOrder()));
      if (worstByDay.size() > DAYS_KEPT) {
        worstByDay.pollFirstEntry();
      }
    }
    if (time.compareTo(lastTime) >= 0) {
      lastTime = time;
      last = entry;
    }
  }

  /** Empty if it was even in every run. */
  Optional<ShuffleSummary> summary() {
    if (last == null || runs.keySet().equals(Set.of(State.EVEN))) {
      return Optional.empty();
    }
    Entry.Load underHive =
        last.applied() || last.measured() == null ? last.before() : last.measured();
    return Optional.of(
        new ShuffleSummary(
            last.statementName(),
            String.valueOf(last.user()),
            String.valueOf(last.vertex()),
            Objects.requireNonNullElse(last.step(), "join"),
            String.valueOf(last.tables()),
            runs,
            worstByDay,
            lastTime,
            String.valueOf(last.query()),
            last.state(),
            Stream.of(last.remedy(), last.advisedPrecaution(), "")
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(),
            last.state() == State.SKEWED || last.state() == State.UNKNOWN ? last.cause() : "",
            underHive == null ? 0 : underHive.fullestRows(),
            imbalanceOf(last.before()),
            imbalanceOf(last.after()),
            imbalanceOf(last.measured()),
            last.slowestMillis() - last.meanMillis()));
  }

  private static @Nullable Double imbalanceOf(Entry.@Nullable Load load) {
    return load == null ? null : load.imbalance();
  }
}
