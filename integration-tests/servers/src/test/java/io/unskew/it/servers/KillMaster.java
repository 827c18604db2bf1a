package io.unskew.it.servers;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.UDF;

/**
 * {@code kill_master(marker, value)} is its value, but once, in a vertex's third task, kills this
 * cluster's application master.
 */
@SuppressWarnings("deprecation") // A plain UDF is all that this needs.
public final class KillMaster extends UDF {
  public String evaluate(String marker, String value) throws IOException {
    MapredContext task = MapredContext.get();
    if (task != null
        && task.getJobConf().getInt("mapred.task.partition", 0) == 2
        && new File(marker).createNewFile()) {
      // The test has a process namespace of its own, and the container's id names its application.
      String application =
          System.getenv("CONTAINER_ID").replaceFirst("container_(\\d+_\\d+)_.*", "application_$1");
      ProcessHandle.allProcesses()
          .filter(process -> isMasterOf(application, process))
          .forEach(ProcessHandle::destroyForcibly);
    }
    return value;
  }

  private static boolean isMasterOf(String application, ProcessHandle process) {
    return process
        .info()
        .commandLine()
        .filter(line -> line.contains("DAGAppMaster") && line.contains(application))
        .isPresent();
  }
}
