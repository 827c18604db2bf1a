package io.unskew.hook;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.verdict.Verdict;
import java.io.Serializable;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;

/** The probe stage as EXPLAIN shows it. */
@Explain(
    displayName = "Unskew",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED})
public final class ProbeWork implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Hive's logging hooks may render the plan from another thread. */
  private transient volatile List<Verdict> verdicts = emptyList();

  private volatile List<String> warnings = emptyList();

  boolean show(List<Verdict> shown) {
    verdicts = shown;
    return !shown.isEmpty();
  }

  void warn(List<String> shown) {
    warnings = shown;
  }

  @Explain(
      displayName = "shuffles",
      explainLevels = {Level.DEFAULT, Level.EXTENDED})
  public List<ExplainedVerdict> getVerdicts() {
    return verdicts.stream().map(ExplainedVerdict::new).collect(toList());
  }

  /** User-level EXPLAIN prints a stage that it does not know as one line of JSON. */
  @Explain(displayName = "shuffles", explainLevels = Level.USER)
  public List<String> getSentences() {
    return verdicts.stream().map(verdict -> new Wording(verdict).inFull()).collect(toList());
  }

  @Explain(
      displayName = "warnings",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED})
  public List<String> getWarnings() {
    return warnings;
  }
}
