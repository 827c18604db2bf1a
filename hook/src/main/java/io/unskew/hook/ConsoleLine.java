package io.unskew.hook;

import io.unskew.verdict.Basis;
import io.unskew.verdict.Cure;
import io.unskew.verdict.Load;
import io.unskew.verdict.Purpose;
import io.unskew.verdict.SkewDiagnosis;
import io.unskew.verdict.Subject;
import io.unskew.verdict.Verdict;
import io.unskew.verdict.Words;
import java.util.List;
import java.util.Locale;

/** A verdict in the one line that a user sees. */
final class ConsoleLine {
  private final Verdict verdict;
  private final Wording words;

  private ConsoleLine(Verdict verdict) {
    this.verdict = verdict;
    this.words = new Wording(verdict);
  }

  static String of(Verdict verdict) {
    ConsoleLine line = new ConsoleLine(verdict);
    return line.name()
        + ": "
        + verdict.cure.map(line::cured).orElseGet(line::refused)
        + "."
        + line.words.changes().map(all -> " Changes: " + all + ".").orElse("");
  }

  /** Such as "Reducer 2, sales JOIN customers on customer". */
  private String name() {
    Subject subject = verdict.subject;
    boolean joins =
        subject.purpose == Purpose.JOIN || subject.purpose == Purpose.SORT_MERGE_BUCKET_JOIN;
    return subject.vertex
        + ", "
        + (joins ? String.join(" JOIN ", subject.tables) : words.step() + " of " + words.tables())
        + words.key().map(key -> (joins ? " on " : " by ") + key).orElse("");
  }

  private String refused() {
    return (words.shares().isEmpty() && heavyPartitions() == 0 ? "" : skew() + "; ")
        + words.headline()
        + ", because "
        + words.reason()
        + words
            .precaution()
            .filter(unused -> !verdict.measured.isPresent())
            .map(text -> "; " + text)
            .orElse("");
  }

  private String cured(Cure cure) {
    Load after = verdict.after().get();
    Load before = verdict.before().get();

    return skew()
        + ". "
        + (verdict.isApplied() ? "" : "With unskew.mode=on: ")
        + effect(cure)
        + String.format(
            Locale.ROOT,
            "; fullest reducer %,d -> %,d rows, %.1fx -> %.1fx",
            before.fullest,
            after.fullest,
            before.imbalance(),
            after.imbalance())
        + (after.basis == Basis.MEASURED && before.basis != Basis.MEASURED
            ? " (" + Wording.lowerCase(before.basis) + ", then measured)"
            : Wording.basis(after))
        + (verdict.partitionLimit().isPresent()
            ? ", with up to " + verdict.partitionLimit().getAsInt() + " partitions for each task"
            : "");
  }

  private String effect(Cure cure) {
    if (verdict.wasSplit()) {
      return (heavyPartitions() == 1 ? "It was" : "They were")
          + " split, and "
          + Words.count(cure.load.reducers, "reducer")
          + " ran";
    }
    return cure.hotKeyStaysWhole.isPresent()
        ? "Hot rows stay together, but other keys leave their reducer"
        : cure.remedy.effect();
  }

  private int heavyPartitions() {
    return verdict.split.map(found -> found.heavyPartitions).orElse(0);
  }

  private String skew() {
    List<SkewDiagnosis.HotShare> shares = words.shares();
    if (heavyPartitions() > 0) {
      return Words.count(heavyPartitions(), "partition") + " turned out heavy";
    }
    if (shares.isEmpty()) {
      return verdict.before().get().reducers == 1
          ? "one reducer gets all rows"
          : "many keys fall to one reducer";
    }
    if (verdict.before().get().basis == Basis.GUESSED) {
      return (shares.size() == 1 ? "one key" : Words.count(shares.size(), "key")) + " may be hot";
    }
    double share = shares.stream().mapToDouble(key -> key.share).sum();
    return (shares.size() == 1 ? "one key has " : Words.count(shares.size(), "key") + " have ")
        + Words.percent(share)
        + " of the rows";
  }
}
