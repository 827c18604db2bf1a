package io.unskew.verdict;

import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A {@link Refusal} as it applies to one shuffle. */
public final class Reason {
  private static final Pattern SETTING = Pattern.compile("set ([\\w.]+)=(\\w+).*");
  private static final String IN_TWO_STATEMENTS =
      "write the rows of this step to a table, and go on from there in a second statement";

  public final Refusal refusal;
  private final Optional<String> culprit;
  private final Optional<String> advice;

  private Reason(Refusal refusal, Optional<String> culprit, Optional<String> advice) {
    this.refusal = refusal;
    this.culprit = culprit;
    this.advice = advice;
  }

  public static Reason of(Refusal refusal) {
    return new Reason(refusal, Optional.empty(), refusal.advice());
  }

  /**
   * Names the function, column, operator or setting that is to blame. That must hold no constant of
   * the query.
   */
  public Reason blaming(String name) {
    return new Reason(refusal, Optional.of(name), advice);
  }

  /** With other advice, if the session has already taken this one. */
  public Reason under(Function<String, @Nullable String> settings) {
    Matcher step = SETTING.matcher(advice.orElse(""));
    return step.matches() && step.group(2).equalsIgnoreCase(settings.apply(step.group(1)))
        ? new Reason(refusal, culprit, Optional.of(IN_TWO_STATEMENTS))
        : this;
  }

  /** A clause that a Hive user understands. */
  public String text() {
    return refusal.reason() + culprit.map(name -> " (" + name + ")").orElse("");
  }

  /** What would change the verdict. */
  public Optional<String> advice() {
    return advice;
  }
}
