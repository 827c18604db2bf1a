package io.unskew.it.servers;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.hive.ql.exec.UDF;

/** {@code stall(marker, value)} is its value, but hangs the first container that gets far in. */
@SuppressWarnings("deprecation") // A plain UDF is all that this needs.
public final class Stall extends UDF {
  private static final int ROWS_BEFORE_STALLING = 1500;

  private int rows;

  public String evaluate(String marker, String value) throws IOException, InterruptedException {
    if (++rows == ROWS_BEFORE_STALLING && new File(marker).createNewFile()) {
      Thread.sleep(Long.MAX_VALUE);
    }
    return value;
  }
}
