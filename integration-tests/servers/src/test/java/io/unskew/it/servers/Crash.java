package io.unskew.it.servers;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.hive.ql.exec.UDF;

/** {@code crash(marker, value)} is its value, but kills the first container that gets far in. */
@SuppressWarnings("deprecation") // A plain UDF is all that this needs.
public final class Crash extends UDF {
  private static final int ROWS_BEFORE_DEATH = 1500;

  private int rows;

  public String evaluate(String marker, String value) throws IOException {
    if (++rows == ROWS_BEFORE_DEATH && isContainer() && new File(marker).createNewFile()) {
      Runtime.getRuntime().halt(137);
    }
    return value;
  }

  /** A probe may run a filter in the server, which must live. */
  private static boolean isContainer() {
    return System.getenv("CONTAINER_ID") != null;
  }
}
