package io.unskew.cli.hive;

import java.io.IOException;
import java.net.URL;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Cuts the driver's and the server's long messages down to their cause. */
public final class HiveErrors {
  private static final Pattern PREAMBLE =
      Pattern.compile(
          "^(Error while (compiling|processing) statement: |FAILED: |[\\w.]*(Exception|Error):? "
              + "|\\[Error \\d+\\]: |Line -?\\d+:-?\\d+ )+");
  private static final Pattern CAUSED_BY = Pattern.compile("(?m)^Caused by: (.*)");
  private static final Pattern REFUSED_LOGIN =
      Pattern.compile(
          "validating the login|GSS initiate|HTTP Response code: 40[13]|[Aa]uthenticat");
  private static final Pattern URL = Pattern.compile("jdbc:hive2:\\S*");
  private static final int LONGEST = 400;

  private HiveErrors() {}

  static String ofStatement(SQLException failure) {
    String message = String.valueOf(failure.getMessage());
    // A failed task's stack trace is part of the message, and its last cause is the real one.
    String cause =
        CAUSED_BY
            .matcher(message)
            .results()
            .reduce((a, b) -> b)
            .map(m -> m.group(1))
            .orElse(message);
    // The parser counts lines from the statement's start, not from the file's.
    return oneLine(cause).replaceFirst("^line (\\d+):\\d+ ", "in the statement's line $1: ");
  }

  public static String ofConnection(Exception failure, String server) {
    Throwable root = ExceptionUtils.getRootCause(failure);
    // The driver quotes the URL, which may hold secrets.
    String cause = oneLine(URL.matcher(String.valueOf(root.getMessage())).replaceAll(server));
    if (root instanceof UnknownHostException) {
      return "cannot reach " + server + ": the host name is unknown";
    }
    if (REFUSED_LOGIN.matcher(failure.getMessage() + cause).find()) {
      return server + " refused the login: " + cause;
    }
    return (root instanceof IOException ? "cannot reach " : "cannot open a session on ")
        + server
        + ": "
        + cause;
  }

  private static String oneLine(String message) {
    String line = PREAMBLE.matcher(message.strip().lines().findFirst().orElse("")).replaceFirst("");
    return line.length() > LONGEST ? line.substring(0, LONGEST) + "..." : line;
  }
}
