package io.unskew.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.unskew.cli.user.ExitCode;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;

/** What a user sees of one run of the command. */
public record Outcome(int exitCode, String out, String err) {
  public static Outcome of(String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int exitCode = Unskew.run(new PrintWriter(out), new PrintWriter(err), args);
    return new Outcome(exitCode, out.toString(), err.toString());
  }

  /** The report that {@code --json} printed. */
  public <T> T json(Class<T> report) {
    assertThat(out).as(err).isNotEmpty();
    try {
      return new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .readValue(out, report);
    } catch (JsonProcessingException e) {
      throw new AssertionError(out, e);
    }
  }

  /** The summary, without the line breaks that fit it to a terminal. */
  public String text() {
    return out.replaceAll("\\s+", " ");
  }

  /** The one line with which the command failed. */
  public String error() {
    assertThat(exitCode).as(out + err).isEqualTo(ExitCode.ERROR);
    List<String> lines =
        err.lines().filter(line -> line.startsWith("unskew: ") || !line.endsWith("...")).toList();
    assertThat(lines).hasSize(1);
    return lines.get(0);
  }

  /** The summary of a run in which a statement failed. */
  public String failure() {
    assertThat(exitCode).as(out + err).isEqualTo(ExitCode.ERROR);
    return text();
  }
}
