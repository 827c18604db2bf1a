package io.unskew.cli.audit;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.report.Block;
import io.unskew.cli.report.Report;
import io.unskew.cli.terminal.Text;
import io.unskew.cli.user.ExitCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * What some audit logs say.
 *
 * @param findings the kinds of finding that are there, and that the user asked to fail on
 */
public record NightReport(
    List<String> files,
    long lines,
    long linesSkipped,
    long statements,
    List<ShuffleSummary> shuffles,
    List<Trouble> troubles,
    Set<Finding> findings)
    implements Report {
  private static final int MOST_ROWS = 30;
  private static final int LONGEST_TABLES = 40;

  /** What a scheduler may want to hear of. */
  public enum Finding {
    SKEW,
    DEADLINE,
    FAULT
  }

  @Override
  public String title() {
    return "Unskew report: "
        + (files.size() == 1 ? files.get(0) : Text.count(files.size(), "file"));
  }

  @Override
  public int exitCode() {
    return findings.isEmpty() ? 0 : ExitCode.FINDING;
  }

  @Override
  public List<Block> blocks() {
    List<Block> blocks = new ArrayList<>();
    blocks.add(
        new Block.Paragraph(
            Text.count(lines, "line")
                + " on "
                + Text.count(statements, "statement")
                + "."
                + (linesSkipped == 0
                    ? ""
                    : " Left out: "
                        + Text.count(linesSkipped, "line")
                        + ", cut or not Unskew's.")));
    long skewed = count(shuffle -> shuffle.state() == State.SKEWED);
    blocks.add(
        new Block.Verdict(
            skewed == 0 && troubles.isEmpty(),
            "In their last runs, %s gained or would gain, and %s stayed skewed. %s met a fault or missed the probe's deadline."
                .formatted(
                    Text.count(count(shuffle -> shuffle.state().gains()), "statement"),
                    Text.count(skewed),
                    Text.count(troubles.stream().map(Trouble::statement).distinct().count()))));
    addShuffles(
        blocks,
        "Gain, or would gain",
        shuffle -> shuffle.state().gains(),
        List.of("state", "remedy", "predicted", "measured", "lag"),
        shuffle ->
            List.of(
                shuffle.state().words(),
                shuffle.remedy(),
                shuffle.after() == null
                    ? ratio(shuffle.before())
                    : ratio(shuffle.before()) + " -> " + ratio(shuffle.after()),
                ratio(shuffle.measured()),
                lag(shuffle)));
    addShuffles(
        blocks,
        "Stay skewed",
        shuffle -> shuffle.state() == State.SKEWED,
        List.of("predicted", "measured", "lag", "why"),
        shuffle ->
            List.of(
                ratio(shuffle.before()), ratio(shuffle.measured()), lag(shuffle), shuffle.cause()));
    addShuffles(
        blocks,
        "Cured in some runs and not in others",
        ShuffleSummary::wavers,
        List.of("by day"),
        shuffle ->
            List.of(
                shuffle.days().entrySet().stream()
                    .map(day -> day.getKey().substring(5) + " " + day.getValue().words())
                    .collect(joining(", "))));
    addShuffles(
        blocks,
        "Not known",
        shuffle -> shuffle.state() == State.UNKNOWN,
        List.of("why"),
        shuffle -> List.of(shuffle.cause()));
    addTable(
        blocks,
        "Faults and missed deadlines",
        List.of("statement", "kind", "runs", "last query", "what happened"),
        troubles.stream()
            .map(
                each ->
                    List.of(
                        each.statement(),
                        each.kind(),
                        Text.count(each.runs()),
                        each.lastQuery(),
                        each.detail()))
            .toList());
    return blocks;
  }

  private long count(Predicate<ShuffleSummary> test) {
    return shuffles.stream().filter(test).map(ShuffleSummary::statement).distinct().count();
  }

  private void addShuffles(
      List<Block> blocks,
      String title,
      Predicate<ShuffleSummary> test,
      List<String> headings,
      Function<ShuffleSummary, List<String>> cells) {
    addTable(
        blocks,
        title,
        concat(List.of("statement", "step", "runs"), headings),
        shuffles.stream()
            .filter(test)
            .map(
                shuffle ->
                    concat(
                        List.of(
                            StringUtils.substringBefore(shuffle.statement(), ':'),
                            StringUtils.abbreviate(
                                shuffle.step() + " of " + shuffle.tables(), LONGEST_TABLES),
                            Text.count(shuffle.allRuns())),
                        cells.apply(shuffle)))
            .toList());
  }

  private static void addTable(
      List<Block> blocks, String title, List<String> headings, List<List<String>> rows) {
    if (!rows.isEmpty()) {
      blocks.add(new Block.Heading(title));
      blocks.add(new Block.Table(headings, rows.subList(0, Math.min(MOST_ROWS, rows.size()))));
    }
    if (rows.size() > MOST_ROWS) {
      blocks.add(
          new Block.Paragraph(
              Text.count(rows.size() - MOST_ROWS) + " more are in the output of --json."));
    }
  }

  private static List<String> concat(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static String ratio(@Nullable Double imbalance) {
    return imbalance == null ? "-" : Text.ratio(imbalance);
  }

  private static String lag(ShuffleSummary shuffle) {
    return shuffle.measured() == null ? "-" : Text.seconds(shuffle.lagMillis());
  }
}
