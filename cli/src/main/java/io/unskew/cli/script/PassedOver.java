package io.unskew.cli.script;

/** A statement that a command did not send to the server. */
public record PassedOver(int line, String statement, String reason) {
  public static PassedOver of(SqlStatement statement, String reason) {
    return new PassedOver(statement.line(), statement.summary(), reason);
  }

  public String sentence() {
    return "Line " + line + " was not run (" + statement + "): " + reason + ".";
  }
}
