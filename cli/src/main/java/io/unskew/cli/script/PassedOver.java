package io.unskew.cli.script;

import io.unskew.cli.report.Block;
import org.apache.commons.lang3.StringUtils;

/**
 * A statement that got no result.
 *
 * @param failed whether it should have got one
 */
public record PassedOver(String file, int line, String statement, String reason, boolean failed) {
  static PassedOver of(SqlStatement statement, String reason, boolean failed) {
    return new PassedOver(statement.file(), statement.line(), statement.summary(), reason, failed);
  }

  /** Names its file too, unless that is {@code mainFile}. */
  public String sentence(String mainFile) {
    return "%s %s (%s): %s."
        .formatted(
            SqlScript.place(file, line, mainFile),
            failed ? "failed" : "was not run",
            statement,
            StringUtils.removeEnd(reason, "."));
  }

  public Block block(String mainFile) {
    return failed
        ? new Block.Verdict(false, sentence(mainFile))
        : new Block.Paragraph(sentence(mainFile));
  }
}
