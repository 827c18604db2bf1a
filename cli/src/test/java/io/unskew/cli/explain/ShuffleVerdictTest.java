package io.unskew.cli.explain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.unskew.cli.Outcome;
import io.unskew.cli.report.OutputOptions;
import io.unskew.cli.user.TextFiles;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** The hook's verdicts, from a plan in JSON to each form of the report. */
class ShuffleVerdictTest {
  private final Plan plan = Plan.parse(TextFiles.resource(getClass(), "verdicts.json"));
  private final Explanation statement =
      new Explanation(
          "q.sql",
          1,
          "SELECT",
          ShuffleVerdict.ofJoins(plan, true),
          ShuffleVerdict.ofOtherShuffles(plan),
          List.of());
  private final ExplainReport report =
      new ExplainReport("a.sql", List.of(statement), List.of(), List.of());

  @Test
  void listsEachJoinOnceWhetherTheHookOrOnlyThePlanKnowsIt() {
    assertThat(statement.joins())
        .extracting(
            ShuffleVerdict::vertex,
            ShuffleVerdict::kind,
            ShuffleVerdict::key,
            ShuffleVerdict::outcome)
        .containsExactly(
            tuple("Reducer 2", "shuffle join", "customer", "helped"),
            tuple("Map 1", "sort-merge bucket join", "store", "unknown"),
            tuple("Reducer 2", "map join", "", "left alone"));
  }

  @Test
  void summaryShowsEveryVerdictAndWarnsOnlyOfSkewThatStays() throws JsonProcessingException {
    assertThat(publish().text())
        .contains(
            "Key customer Outcome helped Verdict would be helped by salt",
            "Reducers run a hash join Note the hot key is on both sides",
            "4.20x",
            "2.10x",
            "The window in Reducer 3 Tables sales Key country, city Outcome left alone Why",
            "Hot keys 1 (70%) ! This window is skewed",
            "The aggregation in Reducer 4 Tables sales Key day Outcome left alone")
        .containsOnlyOnce("is skewed");
  }

  @Test
  void jsonHasTheOtherShufflesBesideTheJoins() throws JsonProcessingException {
    Outcome json = publish("--json");

    assertThat(json.text()).contains("\"otherShuffles\" : [", "\"key\" : \"country, city\"");
    assertThat(json.json(ExplainReport.class)).isEqualTo(report);
  }

  @Test
  void pageNamesTheSkewedWindow(@TempDir Path folder) throws JsonProcessingException {
    Path page = folder.resolve("page.html");

    publish("--html", page.toString());

    assertThat(TextFiles.read(page))
        .contains(
            "The window in Reducer 3", "country, city", "left alone", "This window is skewed");
  }

  private Outcome publish(String... options) throws JsonProcessingException {
    StringWriter out = new StringWriter();
    CommandLine.populateCommand(new OutputOptions(), options).publish(report, new PrintWriter(out));
    return new Outcome(0, out.toString(), "");
  }
}
