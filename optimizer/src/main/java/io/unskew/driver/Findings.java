package io.unskew.driver;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.KeyProfile;
import io.unskew.balance.Skew;
import io.unskew.balance.Trust;
import io.unskew.plan.Shuffle;
import io.unskew.verdict.Basis;
import io.unskew.verdict.Evidence;
import io.unskew.verdict.Load;
import io.unskew.verdict.Reason;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.SkewDiagnosis;
import io.unskew.verdict.Verdict;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the evidence says about one shuffle, and how far it can be believed. */
final class Findings {
  /** With fewer keys for each reducer, a sample cannot show that the reducers are even. */
  private static final int FEWEST_KEYS_OF_A_REDUCER = 32;

  private final SkewDiagnosis diagnosis;
  private final boolean large;
  private final @Nullable Skew skew;
  private final Optional<Reason> refusal;

  private Findings(
      SkewDiagnosis diagnosis, boolean large, @Nullable Skew skew, @Nullable Reason refusal) {
    this.diagnosis = diagnosis;
    this.large = large;
    this.skew = skew;
    this.refusal = Optional.ofNullable(refusal);
  }

  static Findings none(boolean large, Reason cause) {
    return new Findings(
        new SkewDiagnosis(emptyList(), Optional.empty(), emptyList()), large, null, cause);
  }

  static Findings of(
      Shuffle shuffle, List<KeyProfile> profiles, Skew skew, long minRows, boolean actsOnAGuess) {
    List<List<Evidence>> evidence = profiles.stream().map(KeyProfile::sources).collect(toList());
    List<KeyProfile> weighty = weighty(shuffle, profiles, skew);
    Load load = skew.before().figures(isGuessed(weighty, skew) ? Basis.GUESSED : Basis.ESTIMATED);
    boolean large = skew.load() >= minRows;
    boolean skewed = large && skew.isSkewed();
    if (skewed && load.fullest >= minRows && (actsOnAGuess || load.basis != Basis.GUESSED)) {
      return new Findings(
          new SkewDiagnosis(
              evidence, Optional.of(load), shuffle.isTotalOrder() ? emptyList() : hotShares(skew)),
          true,
          skew,
          null);
    }
    Optional<Reason> doubt = doubt(shuffle, weighty, skew.reducers());
    if (doubt.isPresent() && (large || shuffle.estimatedRows() >= minRows)) {
      return new Findings(
          new SkewDiagnosis(evidence, Optional.empty(), emptyList()), true, skew, doubt.get());
    }
    // Loads that differ by more than a straggler's margin, but within the sample's noise.
    boolean unclear = !skewed && load.imbalance() > Verdict.EVEN;
    Refusal refusal =
        large && !skewed && !unclear
            ? Refusal.EVEN
            : load.fullest < minRows ? Refusal.SMALL : Refusal.THIN_SAMPLE;
    return new Findings(
        new SkewDiagnosis(
            evidence, Optional.of(load).filter(unused -> !doubt.isPresent()), emptyList()),
        large,
        skew,
        Reason.of(refusal));
  }

  /**
   * The inputs that could make a straggler by themselves, by the evidence or by Hive's estimate.
   */
  private static List<KeyProfile> weighty(Shuffle shuffle, List<KeyProfile> profiles, Skew skew) {
    double margin = (Verdict.EVEN - 1) * skew.census().rows() / skew.reducers();
    return shuffle.inputs().stream()
        .filter(
            input ->
                Math.max(input.estimatedRows(), skew.census().rows(input.position())) >= margin)
        .map(input -> profiles.get(input.position()))
        .collect(toList());
  }

  /**
   * A dimension of which little is known does not make the figures of a sampled fact table a guess.
   */
  private static boolean isGuessed(List<KeyProfile> weighty, Skew skew) {
    double guessedRows =
        weighty.stream()
            .filter(profile -> profile.trust().compareTo(Trust.GUESS) <= 0)
            .mapToDouble(KeyProfile::rows)
            .sum();
    return guessedRows >= skew.census().rows() / 4;
  }

  /** Why the evidence cannot show that there is no hot key. */
  private static Optional<Reason> doubt(Shuffle shuffle, List<KeyProfile> weighty, int reducers) {
    return weighty.stream()
        .filter(
            profile ->
                profile.trust() != Trust.FULL
                    || (!profile.isWhole()
                        && profile.size() < FEWEST_KEYS_OF_A_REDUCER * (long) reducers))
        .max(Comparator.comparingDouble(KeyProfile::rows))
        .map(profile -> cause(profile, shuffle.isPrunedAtRunTime()));
  }

  private static Reason cause(KeyProfile profile, boolean pruned) {
    return profile.sources().stream()
        .filter(source -> source.gap.isPresent())
        .map(source -> source.gap.get().cause)
        .findFirst()
        .orElse(
            Reason.of(
                profile.trust() != Trust.GUESS
                    ? Refusal.THIN_SAMPLE
                    : pruned ? Refusal.PRUNED_LATER : Refusal.PART_OF_THE_QUERY));
  }

  private static List<SkewDiagnosis.HotShare> hotShares(Skew skew) {
    return skew.keys().stream()
        .filter(skew::isHot)
        .map(key -> new SkewDiagnosis.HotShare(key.load() / skew.load(), key.canMatch()))
        .collect(toList());
  }

  /** Empty if not even the number of reducers is known. */
  Optional<Skew> skew() {
    return Optional.ofNullable(skew);
  }

  /** Empty if the shuffle is skewed and large. */
  Optional<Reason> refusal() {
    return refusal;
  }

  /** Whether the job may well load its reducers otherwise than the evidence says. */
  boolean leaveDoubt() {
    return large
        && refusal
            .map(reason -> reason.refusal.leavesTheLoadUnknown())
            .orElse(basis() == Basis.GUESSED);
  }

  SkewDiagnosis diagnosis() {
    return diagnosis;
  }

  Basis basis() {
    return diagnosis.load.map(load -> load.basis).orElse(Basis.GUESSED);
  }

  boolean isLarge() {
    return large;
  }
}
