package io.unskew.evidence;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.hive.metastore.api.BooleanColumnStatsData;
import org.apache.hadoop.hive.metastore.api.ColumnStatisticsData;
import org.apache.hadoop.hive.metastore.api.LongColumnStatsData;

/** Reads what values it can out of column statistics, which hold no list of the frequent ones. */
final class FrequentValues {
  private static final int MOST_ENUMERATED = 4096;
  private static final int QUANTILES = 200;

  /** A histogram holds floats, in which larger integers collide. */
  private static final float LARGEST_EXACT = 1 << 24;

  private FrequentValues() {}

  /** Values as text, with none for NULL, and their shares of the rows. */
  static Map<Optional<String>, Double> in(ColumnStatisticsData data, double rows) {
    Map<Optional<String>, Double> shares = new LinkedHashMap<>();
    double nullShare = Math.min(1, Math.max(0, nulls(data) / rows));
    if (nullShare > 0) {
      shares.put(Optional.empty(), nullShare);
    }
    List<String> equallyLikely = equallyLikelyValues(data);
    Map<String, Long> counts =
        equallyLikely.stream()
            .collect(Collectors.groupingBy(v -> v, TreeMap::new, Collectors.counting()));
    counts.forEach(
        (value, count) -> {
          if (!value.isEmpty()) {
            shares.put(Optional.of(value), (1 - nullShare) * count / equallyLikely.size());
          }
        });
    return shares;
  }

  private static long nulls(ColumnStatisticsData data) {
    if (data.isSetLongStats()) {
      return data.getLongStats().getNumNulls();
    } else if (data.isSetStringStats()) {
      return data.getStringStats().getNumNulls();
    } else if (data.isSetDoubleStats()) {
      return data.getDoubleStats().getNumNulls();
    } else if (data.isSetDecimalStats()) {
      return data.getDecimalStats().getNumNulls();
    } else if (data.isSetDateStats()) {
      return data.getDateStats().getNumNulls();
    } else if (data.isSetBooleanStats()) {
      return data.getBooleanStats().getNumNulls();
    }
    return data.isSetBinaryStats() ? data.getBinaryStats().getNumNulls() : 0;
  }

  /** A list in which each value stands as often as it is frequent, and "" for any other value. */
  private static List<String> equallyLikelyValues(ColumnStatisticsData data) {
    float[] quantiles = HiveCompat.quantiles(data.getFieldValue(), QUANTILES);
    if (quantiles.length > 0) {
      return IntStream.range(0, quantiles.length)
          .mapToObj(i -> isRepeated(quantiles, i) ? text(quantiles[i], data) : "")
          .collect(toList());
    }
    if (data.isSetBooleanStats()) {
      BooleanColumnStatsData flags = data.getBooleanStats();
      double trues =
          QUANTILES * (double) flags.getNumTrues() / (flags.getNumTrues() + flags.getNumFalses());
      return IntStream.range(0, QUANTILES)
          .mapToObj(i -> String.valueOf(i < trues))
          .collect(toList());
    }
    return data.isSetLongStats() ? denseRange(data.getLongStats()) : emptyList();
  }

  /** Two neighbouring quantiles can be equal through the sketch's error; three are not. */
  private static boolean isRepeated(float[] sorted, int index) {
    long equal = IntStream.range(0, sorted.length).filter(i -> sorted[i] == sorted[index]).count();
    return equal >= 3 && Math.abs(sorted[index]) < LARGEST_EXACT;
  }

  private static String text(float value, ColumnStatisticsData data) {
    if (data.isSetDateStats()) {
      return LocalDate.ofEpochDay((long) value).toString();
    }
    return data.isSetLongStats() ? Long.toString((long) value) : Float.toString(value);
  }

  /** Few distinct integers that fill most of their range can simply be counted through. */
  private static List<String> denseRange(LongColumnStatsData numbers) {
    double width = (double) numbers.getHighValue() - numbers.getLowValue() + 1;
    if (width > MOST_ENUMERATED || width > 2.0 * numbers.getNumDVs()) {
      return emptyList();
    }
    return LongStream.rangeClosed(numbers.getLowValue(), numbers.getHighValue())
        .limit(MOST_ENUMERATED)
        .mapToObj(Long::toString)
        .collect(toList());
  }
}
