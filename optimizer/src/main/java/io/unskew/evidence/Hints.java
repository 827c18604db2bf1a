package io.unskew.evidence;

import static java.util.stream.Collectors.toList;

import io.unskew.plan.Feed;
import io.unskew.plan.JoinInput;
import io.unskew.plan.ShuffleJoin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * A statement's {@code SKEWJOIN} comments. They are the user's orders, so they outrank a sample.
 */
public final class Hints implements EvidenceSource {
  private final HiveConf conf;
  private final HintParser parsed;

  public Hints(String sql, HiveConf conf) {
    this.conf = conf;
    this.parsed = new HintParser(mayBeIn(sql) ? sql : "");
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
      for (Feed feed : input.feeds()) {
        if (applies(hint, feed)) {
          Optional<NamedKeys> keys = NamedKeys.from(slots(hint, feed), join, input, feed, conf);
          refined =
              hint.values.isEmpty() || !keys.isPresent()
                  ? refined.citing("a hint")
                  : keys.get()
                      .assumeHot(refined, hint.values, "a hint's keys, with assumed shares");
        }
      }
    }
    return refined;
  }

  private static boolean applies(Hint hint, ShuffleJoin join) {
    return join.inputs().stream()
        .flatMap(input -> input.feeds().stream())
        .anyMatch(feed -> applies(hint, feed));
  }

  private static boolean applies(Hint hint, Feed feed) {
    return feed.scan().isCalled(hint.table)
        && (hint.columns.isEmpty()
            || new HashSet<>(slots(hint, feed)).equals(feed.scanSlotsOfKey()));
  }

  private static List<Integer> slots(Hint hint, Feed feed) {
    return hint.columns.stream().map(feed::scanSlot).collect(toList());
  }
}
