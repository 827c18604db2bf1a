package io.unskew.hook;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.joining;

import io.unskew.verdict.Evidence;
import io.unskew.verdict.Gap;
import io.unskew.verdict.Load;
import io.unskew.verdict.Outcome;
import io.unskew.verdict.Rewrite;
import io.unskew.verdict.SkewDiagnosis;
import io.unskew.verdict.Subject;
import io.unskew.verdict.Verdict;
import io.unskew.verdict.Words;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A verdict in words, part by part. A part that does not apply is empty. */
final class Wording {
  private static final int SHARES_SHOWN = 5;

  private final Verdict verdict;
  private final Subject subject;

  Wording(Verdict verdict) {
    this.verdict = verdict;
    this.subject = verdict.subject;
  }

  static String lowerCase(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  String step() {
    return lowerCase(subject.purpose).replace("sort_merge", "sort-merge").replace('_', ' ');
  }

  String tables() {
    return String.join(", ", subject.tables);
  }

  Optional<String> key() {
    return Optional.of(String.join(", ", subject.keyColumns)).filter(names -> !names.isEmpty());
  }

  String outcome() {
    return lowerCase(verdict.outcome()).replace('_', ' ');
  }

  /** Such as "cured by salt", "would be helped by bypass" or "left alone". */
  String headline() {
    String mood = verdict.isAdvised() ? "would be " : "";
    if (!verdict.cure.isPresent()) {
      return verdict.outcome() == Outcome.CHANGED
          ? mood + "changed as a precaution, and not evened out"
          : outcome();
    }
    boolean unknown = verdict.outcome() == Outcome.UNKNOWN;
    return mood
        + (unknown ? "changed, to an unknown effect," : outcome())
        + " by "
        + verdict.cure.get().remedy;
  }

  /**
   * The remedies and passes, by the names that switch them off, and what else the plan does
   * otherwise than Hive's.
   */
  Optional<String> changes() {
    return verdict.changes.map(
        made ->
            Stream.concat(made.rewrites.stream().map(Rewrite::toString), made.effects.stream())
                .collect(joining(", ")));
  }

  /** Why there is no remedy, or else why it is not another. */
  String reason() {
    StringJoiner reasons = new StringJoiner("; ");
    verdict.refusal.ifPresent(
        why ->
            reasons.add(
                gaps()
                    .filter(gap -> gap.cause.refusal == why.refusal)
                    .findFirst()
                    .map(Wording::describe)
                    .orElse(why.text())));
    verdict
        .cure
        .flatMap(cure -> cure.hotKeyStaysWhole)
        .ifPresent(why -> reasons.add("no key is divided, because " + why.reason()));
    // The hash join and the watch have lines of their own.
    verdict.passedOver.entrySet().stream()
        .filter(other -> other.getKey() != Rewrite.HASH_JOIN && other.getKey() != Rewrite.SPLIT)
        .forEach(
            other -> reasons.add("no " + other.getKey() + ", because " + other.getValue().text()));
    return reasons.toString();
  }

  private Stream<Gap> gaps() {
    return allEvidence().stream()
        .flatMap(List::stream)
        .filter(source -> source.gap.isPresent())
        .map(source -> source.gap.get());
  }

  private List<List<Evidence>> allEvidence() {
    return verdict.diagnosis.map(found -> found.evidence).orElse(emptyList());
  }

  private static String describe(Gap gap) {
    return gap.joinedTable
            .map(table -> "its key comes from " + table + ", which is joined earlier, and ")
            .orElse("")
        + gap.cause.text();
  }

  Optional<String> evidence() {
    StringJoiner text = new StringJoiner("; ");
    for (int input = 0; input < allEvidence().size(); input++) {
      text.add(
          subject.tables.get(input)
              + ": "
              + allEvidence().get(input).stream().map(Wording::describe).collect(joining(", ")));
    }
    return Optional.of(text.toString()).filter(all -> !all.isEmpty());
  }

  private static String describe(Evidence evidence) {
    Optional<String> because = evidence.gap.map(gap -> ", because " + describe(gap));
    switch (evidence.source) {
      case PLAN:
        return "the plan, in which the key can become NULL";
      case SKEWED_BY:
        return "SKEWED BY";
      case COLUMN_STATISTICS:
        return "column statistics";
      case SAMPLE:
        return "a sample of "
            + Words.count(evidence.rows, "row")
            + because.map(why -> ", in part" + why).orElse("");
      case NO_SAMPLE:
        return "no sample" + because.orElse("");
      case HINT:
        return "a hint";
      default:
        return "a hint's keys, with assumed shares";
    }
  }

  List<SkewDiagnosis.HotShare> shares() {
    return verdict.diagnosis.map(found -> found.hotKeys).orElse(emptyList());
  }

  Optional<String> hotKeys() {
    List<SkewDiagnosis.HotShare> shares = shares();
    int warm = verdict.cure.map(cure -> cure.warmKeys).orElse(0);
    if (shares.isEmpty()) {
      return verdict
          .cure
          .filter(cure -> warm > 0)
          .map(cure -> "0, and " + Words.count(warm, "warm key"));
    }
    return Optional.of(
        shares.stream()
                .limit(SHARES_SHOWN)
                .map(key -> Words.percent(key.share) + (key.canMatch ? "" : " unmatched"))
                .collect(
                    joining(
                        ", ", shares.size() + " (", shares.size() > SHARES_SHOWN ? ", ...)" : ")"))
            + (warm == 0 ? "" : ", and " + Words.count(warm, "warm key")));
  }

  Optional<String> expectedLoad() {
    return verdict
        .before()
        .map(
            before ->
                verdict
                    .cure
                    .map(
                        cure ->
                            describe(before)
                                + " before"
                                + (before.basis == cure.load.basis ? "" : basis(before))
                                + ", "
                                + describe(cure.load)
                                + " after"
                                + basis(cure.load))
                    .orElse(describe(before) + basis(before)));
  }

  private static String describe(Load load) {
    return "fullest of "
        + Words.count(load.reducers, "reducer")
        + " "
        + Words.times(load.imbalance())
        + " the mean ("
        + Words.count(load.fullest, "row")
        + ")";
  }

  static String basis(Load load) {
    return " (" + lowerCase(load.basis) + ")";
  }

  Optional<String> join() {
    return verdict.changes.filter(made -> made.rewrites.contains(Rewrite.HASH_JOIN)).isPresent()
        ? Optional.of("a hash join")
        : whyNo(Rewrite.HASH_JOIN).map(why -> "Hive's join" + why);
  }

  private Optional<String> whyNo(Rewrite rewrite) {
    return Optional.ofNullable(verdict.passedOver.get(rewrite))
        .map(why -> ", because " + why.text());
  }

  /** What is done about skew that shows only while the job runs. */
  Optional<String> precaution() {
    Optional<Rewrite> taken = verdict.changes.flatMap(made -> made.precaution);
    if (taken.isPresent()) {
      return Optional.of(
          (verdict.isApplied() ? "" : "with unskew.mode=on ")
              + (taken.get() == Rewrite.SPLIT ? "it is watched: " : "")
              + taken.get().effect().toLowerCase(Locale.ROOT));
    }
    return whyNo(Rewrite.SPLIT).map(why -> "it is not watched" + why);
  }

  Optional<String> note() {
    OptionalInt limit = verdict.partitionLimit();
    return !limit.isPresent()
        ? Optional.empty()
        : Optional.of(
            "hive.exec.max.dynamic.partitions.pernode is raised to "
                + limit.getAsInt()
                + " for this "
                + step()
                + ", since a reducer also writes the partitions of the keys that it takes over");
  }

  Optional<String> advice() {
    return verdict.refusal.isPresent()
        ? verdict.refusal.get().advice()
        : verdict.advice.map(
            advice ->
                "its other side looks small enough for a map join, which is faster still: "
                    + advice.step());
  }

  /** All of it on one line. */
  String inFull() {
    StringJoiner line = new StringJoiner(". ");
    line.add(
        "the "
            + step()
            + " of "
            + tables()
            + key().map(key -> " on " + key).orElse("")
            + " in "
            + subject.vertex
            + (headline().startsWith("would") ? " " : " is ")
            + headline()
            + (!verdict.cure.isPresent() ? ", because " : reason().isEmpty() ? "" : "; ")
            + reason());
    changes()
        .ifPresent(
            text ->
                line.add(
                    (verdict.isApplied() ? "Changes: " : "Changes with unskew.mode=on: ") + text));
    hotKeys().ifPresent(text -> line.add("Hot keys: " + text));
    expectedLoad().ifPresent(text -> line.add("Expected load: " + text));
    verdict.measured.ifPresent(load -> line.add("Measured load: " + describe(load)));
    join().ifPresent(text -> line.add("Reducers run " + text));
    precaution().ifPresent(text -> line.add("Precaution: " + text));
    note().ifPresent(text -> line.add("Note: " + text));
    evidence().ifPresent(text -> line.add("Evidence: " + text));
    advice().ifPresent(text -> line.add("Advice: " + text));
    return line.toString();
  }
}
