package io.unskew.it.servers;

import org.apache.hadoop.hive.ql.exec.UDF;

/** {@code jar_of(class, column)} says where a class comes from in the task that has the column. */
@SuppressWarnings("deprecation") // A plain UDF is all that this needs.
public final class JarOf extends UDF {
  public String evaluate(String name, Integer column) throws ClassNotFoundException {
    Class<?> type = Class.forName(name, false, Thread.currentThread().getContextClassLoader());
    return type.getProtectionDomain().getCodeSource().getLocation().getPath();
  }
}
