package io.unskew.it.faults;

import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.io.Text;

/**
 * Reads a text's whole array, spare bytes and all. That goes well after Hive's join, where each
 * text is new.
 */
@SuppressWarnings("deprecation") // Users' functions still extend it.
public final class Careless extends UDF {
  public int evaluate(Text text) {
    return text == null ? -1 : text.getBytes().length;
  }
}
