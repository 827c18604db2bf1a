package io.unskew;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.unskew.decision.HotKey;
import io.unskew.decision.Loads;
import io.unskew.decision.Skew;
import io.unskew.evidence.KeyProfile;
import io.unskew.plan.JoinInput;
import io.unskew.plan.Refusal;
import io.unskew.plan.ShuffleJoin;
import io.unskew.remedy.Proposal;
import io.unskew.remedy.Words;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.jspecify.annotations.Nullable;

/** What became of one join, and why. It holds no key value. */
@Explain(
    displayName = "Join",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED})
public final class Verdict implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int SHARES_SHOWN = 5;

  private final String vertex;
  private final String tables;
  private @Nullable Refusal refusal;
  private @Nullable String remedy;
  private boolean applied;
  private boolean large = true;
  private String reason = "";
  private @Nullable String advice;
  private @Nullable String evidence;
  private @Nullable String hotKeys;
  private @Nullable String load;
  private @Nullable String method;
  private @Nullable String sideEffect;

  Verdict(ShuffleJoin join) {
    this.vertex = join.name();
    this.tables = join.inputs().stream().map(JoinInput::tableNames).collect(joining(", "));
  }

  Verdict refuse(Refusal why) {
    refusal = why;
    remedy = null;
    reason = why.reason();
    advice = why.advice();
    return this;
  }

  void setLarge(boolean large) {
    this.large = large;
  }

  void cite(ShuffleJoin join, List<KeyProfile> profiles) {
    evidence =
        join.inputs().stream()
            .filter(input -> !profiles.get(input.position()).sources().isEmpty())
            .map(
                input ->
                    input.tableNames()
                        + ": "
                        + String.join(", ", profiles.get(input.position()).sources()))
            .collect(joining("; "));
  }

  void expect(Loads before) {
    load = describe(before);
  }

  void cure(String name, String why, Skew skew, Proposal proposal) {
    remedy = name;
    reason = why;
    sideEffect = proposal.sideEffect().orElse(null);
    load = describe(skew.before()) + " before, " + describe(proposal.loads()) + " after";
    List<HotKey> keys = proposal.keys().stream().filter(skew::isHot).collect(toList());
    int warm = proposal.keys().size() - keys.size();
    String shares =
        keys.stream()
            .sorted(Comparator.comparingDouble(key -> -key.rows()))
            .limit(SHARES_SHOWN)
            .map(
                key ->
                    Words.percent(key.rows() / skew.census().rows())
                        + (key.canMatch() ? "" : " unmatched"))
            .collect(joining(", ", " (", keys.size() > SHARES_SHOWN ? ", ...)" : ")"));
    hotKeys =
        (keys.isEmpty() ? "0" : keys.size() + shares)
            + (warm == 0 ? "" : ", and " + Words.count(warm, "warm key"));
  }

  void joinBy(String how) {
    method = how;
  }

  void advise(String what) {
    advice = what;
  }

  void markApplied() {
    applied = true;
  }

  private static String describe(Loads loads) {
    return "fullest of "
        + Words.count(loads.reducers(), "reducer")
        + " "
        + Words.times(loads.imbalance())
        + " the mean ("
        + Words.count(Math.round(loads.fullest()), "row")
        + ")";
  }

  public Optional<Refusal> refusal() {
    return Optional.ofNullable(refusal);
  }

  public Optional<String> remedy() {
    return Optional.ofNullable(remedy);
  }

  public boolean isApplied() {
    return applied;
  }

  /** Whether the join is large enough for a user to care why it was left alone. */
  public boolean isLarge() {
    return large;
  }

  // EXPLAIN orders the lines by the names of these methods.

  @Explain(
      displayName = "vertex",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public String line1Vertex() {
    return vertex;
  }

  @Explain(
      displayName = "tables",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public String line2Tables() {
    return tables;
  }

  @Explain(
      displayName = "verdict",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public String line3Verdict() {
    return remedy == null
        ? "left alone"
        : (applied ? "evened out by " : "would be evened out by ") + remedy;
  }

  @Explain(
      displayName = "reason",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public String line4Reason() {
    return reason;
  }

  @Explain(
      displayName = "evidence",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line5Evidence() {
    return evidence;
  }

  @Explain(
      displayName = "hot keys",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line6HotKeys() {
    return hotKeys;
  }

  @Explain(
      displayName = "expected load",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line7Load() {
    return load;
  }

  @Explain(
      displayName = "reducers run",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line8Method() {
    return method;
  }

  @Explain(
      displayName = "advice",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line9Advice() {
    return advice;
  }

  @Explain(
      displayName = "note",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public @Nullable String line9Note() {
    return sideEffect;
  }

  /** All of it on one line. */
  @Override
  public String toString() {
    StringJoiner line = new StringJoiner(". ");
    line.add(
        "the join of "
            + tables
            + " in "
            + vertex
            + (applied || remedy == null ? " is " : " ")
            + line3Verdict()
            + ", because "
            + reason);
    Optional.ofNullable(hotKeys).ifPresent(text -> line.add("Hot keys: " + text));
    Optional.ofNullable(load).ifPresent(text -> line.add("Expected load: " + text));
    Optional.ofNullable(method).ifPresent(text -> line.add("Reducers run " + text));
    Optional.ofNullable(sideEffect).ifPresent(text -> line.add("Note: " + text));
    Optional.ofNullable(evidence).ifPresent(text -> line.add("Evidence: " + text));
    Optional.ofNullable(advice)
        .filter(text -> remedy != null)
        .ifPresent(text -> line.add("Advice: " + text));
    return line.toString();
  }
}
