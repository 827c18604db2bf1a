package io.unskew.evidence;

import static java.util.Collections.emptyList;
import static java.util.Objects.requireNonNull;

import io.unskew.balance.KeyProfile;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.verdict.Evidence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.hooks.ReadEntity;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * A statement's {@code SKEWJOIN} comments. They are the user's orders, so they outrank a sample.
 */
public final class Hints implements EvidenceSource {
  private final HiveConf conf;
  private final HintParser parsed;
  private final Map<Hint, List<Relation>> meanings = new HashMap<>();

  /** {@code inputs} holds the views that the statement reads. */
  public Hints(String sql, Collection<ReadEntity> inputs, HiveConf conf) {
    this.conf = conf;
    this.parsed = new HintParser(mayBeIn(sql) ? sql : "");
    if (!parsed.hints().isEmpty()) {
      Aliases aliases = new Aliases(sql, inputs, conf);
      parsed.hints().forEach(hint -> meanings.put(hint, aliases.meaningsOf(hint.table)));
    }
  }

  public static boolean mayBeIn(String sql) {
    return sql.contains("/*") && sql.toUpperCase(Locale.ROOT).contains("SKEWJOIN");
  }

  /** Whether a hint names a table of this join, which then counts as large. */
  public boolean mention(Shuffle shuffle) {
    return parsed.hints().stream().anyMatch(hint -> applies(hint, shuffle));
  }

  /** The hints that are malformed, or that fit none of the statement's joins. */
  public List<String> problems(Supplier<List<Shuffle>> shuffles) {
    List<String> problems = new ArrayList<>(parsed.problems());
    for (Hint hint : parsed.hints()) {
      if (shuffles.get().stream().noneMatch(shuffle -> applies(hint, shuffle))) {
        problems.add(
            "SKEWJOIN hint "
                + hint.number
                + " is ignored: no shuffle join has "
                + (hint.columns.isEmpty()
                    ? "its table as an input"
                    : "a key made of its table's columns"));
      }
    }
    return problems;
  }

  @Override
  public KeyProfile refine(KeyProfile known, Shuffle shuffle, ShuffleInput input)
      throws HiveException, IOException {
    KeyProfile refined = known;
    for (Hint hint : parsed.hints()) {
      for (HintFit fit : fits(hint, shuffle, input)) {
        Optional<NamedKeys> keys = NamedKeys.from(fit.slots, shuffle, input, fit.program, conf);
        refined =
            hint.values.isEmpty() || !keys.isPresent()
                ? refined.citing(Evidence.from(Evidence.Source.HINT))
                : keys.get().assumeHot(refined, hint.values, Evidence.Source.HINTED_KEYS);
      }
    }
    return refined;
  }

  private boolean applies(Hint hint, Shuffle shuffle) {
    return shuffle.inputs().stream().anyMatch(input -> !fits(hint, shuffle, input).isEmpty());
  }

  private List<HintFit> fits(Hint hint, Shuffle shuffle, ShuffleInput input) {
    return !shuffle.isJoin()
        ? emptyList()
        : HintFit.in(shuffle, input, hint, requireNonNull(meanings.get(hint)));
  }
}
