package io.unskew.cli.doctor;

import io.unskew.cli.doctor.Finding.Cause;
import io.unskew.cli.report.Loads;
import io.unskew.cli.terminal.Text;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Names the causes of uneven buckets. */
final class KeyFindings {
  private KeyFindings() {}

  static List<Finding> of(KeySummary key) {
    if (key.rowsPerBucket().imbalance() <= Loads.UNEVEN) {
      return List.of();
    }
    List<Finding> findings = new ArrayList<>();
    if (key.hasFewValues()) {
      findings.add(
          new Finding(
              Cause.FEW_VALUES,
              "Few values: the key has %s for %d buckets, and a value is never split."
                  .formatted(
                      Text.count(key.distinctValues(), "distinct value"),
                      key.bucketing().count())));
    }
    key.specialKeys().stream()
        .map(special -> special(special, key.bucketing().count()))
        .forEach(findings::add);
    stride(key).ifPresent(findings::add);
    if (findings.isEmpty()) {
      findings.add(
          new Finding(
              Cause.COLLISIONS,
              "Collisions: no key is heavy, but many of the larger ones hash to one bucket."));
    }
    return findings;
  }

  private static Finding special(KeyCount key, int buckets) {
    String weight =
        "%s has %s of the rows, where a bucket's fair share is %s."
            .formatted(key.label(), Text.percent(key.share()), Text.percent(1.0 / buckets));
    return key.placeholder()
        ? new Finding(Cause.DEFAULT_VALUE, "A default value: " + weight)
        : new Finding(Cause.HEAVY_KEY, "A heavy key: " + weight);
  }

  /** Version 1 hashes an integer to itself, so ids in steps reach only some of the buckets. */
  private static Optional<Finding> stride(KeySummary key) {
    Bucketing bucketing = key.bucketing();
    List<KeyCount> special = key.specialKeys();
    List<BigInteger> ids =
        key.topKeys().stream()
            .filter(top -> !top.placeholder() && !special.contains(top))
            .map(top -> String.valueOf(top.values().get(0)))
            .filter(value -> value.matches("-?\\d+"))
            .map(BigInteger::new)
            .toList();
    if (bucketing.version() != 1 || bucketing.columns().size() > 1 || ids.size() < 3) {
      return Optional.empty();
    }
    BigInteger step =
        ids.stream().map(id -> id.subtract(ids.get(0))).reduce(BigInteger.ZERO, BigInteger::gcd);
    int factor = step.gcd(BigInteger.valueOf(bucketing.count())).intValue();

    // The top keys are only a sample; the buckets, which hold every key, must bear the step out.
    List<Long> loads = key.rowsPerBucket().values();
    long used = loads.stream().filter(rows -> rows > key.rowsPerBucket().mean() / 10).count();
    if (factor == 1 || used > bucketing.count() / factor + special.size()) {
      return Optional.empty();
    }
    return Optional.of(
        new Finding(
            Cause.STRIDE,
            "A stride: the ids go up in steps that share the factor %d with the bucket count. bucketing_version 1 takes the id modulo %d, so they reach only %d of the buckets."
                .formatted(factor, bucketing.count(), bucketing.count() / factor)));
  }
}
