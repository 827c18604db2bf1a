package io.unskew.evidence;

import static java.util.Objects.requireNonNull;

import io.unskew.plan.JoinInput;
import io.unskew.plan.ShuffleJoin;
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
  public boolean mention(ShuffleJoin join) {
    return parsed.hints().stream().anyMatch(hint -> applies(hint, join));
  }

  /** The hints that are malformed, or that fit none of the statement's joins. */
  public List<String> problems(Supplier<List<ShuffleJoin>> joins) {
    List<String> problems = new ArrayList<>(parsed.problems());
    for (Hint hint : parsed.hints()) {
      if (joins.get().stream().noneMatch(join -> applies(hint, join))) {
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
  public KeyProfile refine(KeyProfile known, ShuffleJoin join, JoinInput input)
      throws HiveException, IOException {
    KeyProfile refined = known;
    for (Hint hint : parsed.hints()) {
      for (HintFit fit : fits(hint, join, input)) {
        Optional<NamedKeys> keys = NamedKeys.from(fit.slots, join, input, fit.feed, conf);
        refined =
            hint.values.isEmpty() || !keys.isPresent()
                ? refined.citing("a hint")
                : keys.get().assumeHot(refined, hint.values, "a hint's keys, with assumed shares");
      }
    }
    return refined;
  }

  private boolean applies(Hint hint, ShuffleJoin join) {
    return join.inputs().stream().anyMatch(input -> !fits(hint, join, input).isEmpty());
  }

  private List<HintFit> fits(Hint hint, ShuffleJoin join, JoinInput input) {
    return HintFit.in(join, input, hint, requireNonNull(meanings.get(hint)));
  }
}
