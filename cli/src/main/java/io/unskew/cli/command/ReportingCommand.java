package io.unskew.cli.command;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.report.OutputOptions;
import io.unskew.cli.report.Report;
import io.unskew.cli.terminal.Progress;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A subcommand that asks a HiveServer2 some questions and reports the answers. */
public abstract class ReportingCommand implements Callable<Integer> {
  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private ConnectionOptions connection = new ConnectionOptions();
  @Mixin private OutputOptions output = new OutputOptions();

  /** The part of a command that needs the server. */
  protected interface Inquiry {
    Report run(HiveClient hive, Progress progress);
  }

  /** Checks the arguments and reads the files, so that a mistake shows before a sandbox starts. */
  protected abstract Inquiry prepare();

  @Override
  public final Integer call() throws IOException {
    Inquiry inquiry = prepare();
    Report report;
    try (Progress progress = new Progress(spec.commandLine().getErr());
        HiveClient hive = connection.connect(progress)) {
      report = inquiry.run(hive, progress);
    }
    output.publish(report, spec.commandLine().getOut());
    return report.exitCode();
  }
}
