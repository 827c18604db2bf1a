package io.unskew.it.servers;

import java.lang.management.ManagementFactory;
import java.util.Map;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.ObjectName;

/** Unskew's metrics, read over JMX as a monitoring agent would. */
final class Metric {
  /** Hive's other default reporter writes to a file outside the test's folder. */
  static final Map<String, String> JMX_ONLY =
      Map.of(
          "hive.service.metrics.codahale.reporter.classes",
          "org.apache.hadoop.hive.common.metrics.metrics2.JmxMetricsReporter");

  private Metric() {}

  static long count(String name) throws JMException {
    try {
      return (long)
          ManagementFactory.getPlatformMBeanServer()
              .getAttribute(new ObjectName("metrics:name=unskew_" + name), "Count");
    } catch (InstanceNotFoundException neverCounted) {
      return 0;
    }
  }
}
