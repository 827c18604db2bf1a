package io.unskew.hook;

import io.unskew.verdict.Verdict;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.jspecify.annotations.Nullable;

/** A verdict as EXPLAIN shows it. EXPLAIN orders the lines by the names of these methods. */
@Explain(
    displayName = "Shuffle",
    explainLevels = {Level.DEFAULT, Level.EXTENDED})
public final class ExplainedVerdict {
  private final String vertex;
  private final Wording words;

  ExplainedVerdict(Verdict verdict) {
    vertex = verdict.subject.vertex;
    words = new Wording(verdict);
  }

  @Explain(
      displayName = "vertex",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public String line01() {
    return vertex;
  }

  @Explain(
      displayName = "step",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public String line02() {
    return words.step();
  }

  @Explain(
      displayName = "tables",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public String line03() {
    return words.tables();
  }

  @Explain(
      displayName = "key",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line04() {
    return words.key().orElse(null);
  }

  @Explain(
      displayName = "outcome",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public String line05() {
    return words.outcome();
  }

  @Explain(
      displayName = "verdict",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public String line06() {
    return words.headline();
  }

  @Explain(
      displayName = "reason",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line07() {
    return words.reason().isEmpty() ? null : words.reason();
  }

  @Explain(
      displayName = "changes",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line08() {
    return words.changes().orElse(null);
  }

  @Explain(
      displayName = "evidence",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line09() {
    return words.evidence().orElse(null);
  }

  @Explain(
      displayName = "hot keys",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line10() {
    return words.hotKeys().orElse(null);
  }

  @Explain(
      displayName = "expected load",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line11() {
    return words.expectedLoad().orElse(null);
  }

  @Explain(
      displayName = "reducers run",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line12() {
    return words.join().orElse(null);
  }

  @Explain(
      displayName = "note",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line13() {
    return words.note().orElse(null);
  }

  @Explain(
      displayName = "advice",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line14() {
    return words.advice().orElse(null);
  }

  @Explain(
      displayName = "while the job runs",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line15() {
    return words.precaution().orElse(null);
  }
}
