package io.unskew.it.servers;

import java.lang.management.ManagementFactory;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** This JVM's live objects. */
final class Heap {
  private static final Pattern LINE = Pattern.compile("\\d+: +\\d+ +(\\d+) +(\\S+)");

  private Heap() {}

  /** From the class histogram, which begins with a full collection. */
  static long bytesOf(String classPrefix) throws JMException {
    Object histogram =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {new String[0]},
                new String[] {String[].class.getName()});
    return LINE.matcher(histogram.toString())
        .results()
        .filter(line -> line.group(2).startsWith(classPrefix))
        .mapToLong(line -> Long.parseLong(line.group(1)))
        .sum();
  }
}
