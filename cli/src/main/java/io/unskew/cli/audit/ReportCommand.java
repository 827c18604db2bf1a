package io.unskew.cli.audit;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.audit.NightReport.Finding;
import io.unskew.cli.report.OutputOptions;
import io.unskew.cli.report.Report;
import io.unskew.cli.user.TextFiles;
import io.unskew.cli.user.UserError;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code unskew report}. */
@Command(
    name = "report",
    description = "Sum up audit logs: what gains, what stays skewed, and what went wrong.")
public final class ReportCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private OutputOptions output = new OutputOptions();

  @Parameters(
      paramLabel = "AUDIT.log",
      arity = "1..*",
      description = "Logs, gzipped or not, or folders with unskew-audit.log and its rotations.")
  private List<Path> paths = List.of();

  @Option(
      names = "--fail-on",
      split = ",",
      paramLabel = "WHAT",
      description = "Exit with 1 on these of: skew, deadline, fault. Default: all.")
  private Set<Finding> failOn = EnumSet.allOf(Finding.class);

  @Option(
      names = "--hours",
      paramLabel = "N",
      description = "Count only the last N hours. Default: all that the logs hold.")
  private @Nullable Integer hours;

  @Override
  public Integer call() throws IOException {
    String since = earliestTime();
    // The oldest first, so that a shuffle is decided before it is measured.
    List<Path> files =
        TextFiles.expand(paths, name -> name.startsWith("unskew-audit")).stream()
            .sorted(Comparator.comparingLong(file -> file.toFile().lastModified()))
            .toList();
    Tally tally = new Tally();
    LogReader reader =
        new LogReader(
            (time, entry) -> {
              if (time.isEmpty() || time.compareTo(since) >= 0) {
                tally.add(time, entry);
              }
            });
    files.forEach(reader::read);
    if (files.isEmpty() || (reader.linesRead() == 0 && reader.linesSkipped() > 1)) {
      throw new UserError(
          "found no line of Unskew's audit log in "
              + paths.stream().map(Path::toString).collect(joining(", ")));
    }
    List<ShuffleSummary> shuffles = tally.shuffles();
    Set<Finding> findings = EnumSet.noneOf(Finding.class);
    tally
        .troubles()
        .forEach(
            trouble ->
                findings.add(trouble.kind().equals("fault") ? Finding.FAULT : Finding.DEADLINE));
    if (shuffles.stream().anyMatch(shuffle -> shuffle.state() == State.SKEWED)) {
      findings.add(Finding.SKEW);
    }
    findings.retainAll(failOn);
    Report report =
        new NightReport(
            files.stream().map(Path::toString).toList(),
            reader.linesRead(),
            reader.linesSkipped(),
            tally.statements(),
            shuffles,
            tally.troubles(),
            findings);
    output.publish(report, spec.commandLine().getOut());
    return report.exitCode();
  }

  /** In the form of {@link LogReader}'s times, which sort as text. */
  private String earliestTime() {
    if (hours == null) {
      return "";
    }
    if (hours < 1) {
      throw new UserError("--hours must be at least 1");
    }
    return LocalDateTime.now(ZoneId.systemDefault()).minusHours(hours).toString().replace('T', ' ');
  }
}
