package io.unskew.cli.report;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.unskew.cli.user.TextFiles;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The forms in which a report is wanted. */
public final class OutputOptions {
  @Option(names = "--json", description = "Print JSON instead of the summary.")
  private boolean json;

  @Option(names = "--html", paramLabel = "FILE", description = "Also write a page with charts.")
  private @Nullable Path html;

  public void publish(Report report, PrintWriter out) throws JsonProcessingException {
    if (json) {
      out.println(new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(report));
    } else {
      new TerminalView(out).print(report);
    }
    if (html != null) {
      TextFiles.write(html, HtmlView.render(report));
    }
  }
}
