package io.unskew.cli.audit;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.unskew.cli.report.Loads;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One line of the audit log. Version 1 has only the fields from {@code query} to {@code detail}.
 *
 * @param statement the same for all runs of a statement
 */
@JsonIgnoreProperties(ignoreUnknown = true)
record Entry(
    @Nullable String query,
    @Nullable String user,
    boolean explain,
    @Nullable String vertex,
    @Nullable String tables,
    boolean applied,
    @Nullable String remedy,
    @Nullable String refusal,
    @Nullable String detail,
    @Nullable String event,
    @Nullable String statement,
    @Nullable String step,
    @Nullable String outcome,
    @Nullable Boolean large,
    @JsonProperty("advised_precaution") @Nullable String advisedPrecaution,
    @Nullable Load before,
    @Nullable Load after,
    @Nullable Load measured,
    @JsonProperty("slowest_millis") long slowestMillis,
    @JsonProperty("mean_millis") long meanMillis) {
  private static final Pattern CAUSE = Pattern.compile(", because (.*?)(\\. [A-Z]|$)");

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Load(
      int reducers,
      @JsonProperty("fullest_rows") long fullestRows,
      double imbalance,
      @Nullable String basis) {}

  boolean isTrouble() {
    return "fault".equals(event) || "deadline".equals(event);
  }

  /** A line of version 1 tells statements apart only by their tables. */
  String statementName() {
    return statement != null ? statement : user + ": " + tables;
  }

  State state() {
    if (remedy != null) {
      if (!applied) {
        return State.WOULD_GAIN;
      }
      // Version 1 says only that the plan was changed.
      if (outcome == null || outcome.equals("helped")) {
        return State.HELPED;
      }
      if (outcome.equals("cured")) {
        return State.CURED;
      }
    }
    if (Boolean.FALSE.equals(large)
        || "SMALL".equals(refusal)
        || "AGGREGATED_FIRST".equals(refusal)) {
      return State.EVEN;
    }
    return byItsLoad();
  }

  private State byItsLoad() {
    Load load = measured != null ? measured : before;
    if (load == null || "guessed".equals(load.basis)) {
      if (outcome == null
          && remedy == null
          && String.valueOf(detail).contains("Hot keys: ")
          && !"EVEN".equals(refusal)) {
        return State.SKEWED;
      }
      return "EVEN".equals(refusal) ? State.EVEN : State.UNKNOWN;
    }
    if (load.imbalance <= Loads.UNEVEN
        && !"NO_KEYS".equals(refusal)
        && !"TOTAL_ORDER".equals(refusal)) {
      return State.EVEN;
    }
    return advisedPrecaution != null ? State.WOULD_GAIN : State.SKEWED;
  }

  /** Why it has no remedy, in the hook's words. */
  String cause() {
    Matcher cause = CAUSE.matcher(String.valueOf(detail));
    return cause.find()
        ? cause.group(1)
        : Objects.requireNonNullElse(refusal, "its remedy did not even it out");
  }
}
