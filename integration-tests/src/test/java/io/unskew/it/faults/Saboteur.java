package io.unskew.it.faults;

import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.TaskHistory;
import io.unskew.embedded.TaskRecorder;
import io.unskew.embedded.TaskRun;
import java.io.File;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/**
 * A function that returns its first argument. In the fourth task that calls it, it deletes the
 * shuffle files of a vertex, as the loss of a node would. Tez then reruns that vertex's tasks, so
 * four reducers have the first attempt's rows and the others get the second's.
 */
public final class Saboteur extends GenericUDF {
  private static final int VICTIM = 4;
  private static final AtomicInteger TASKS = new AtomicInteger();
  private static volatile Runnable damage = () -> {};

  private transient boolean counted;

  public static void arm(EmbeddedHive hive, String vertex) {
    arm(hive, vertex, Integer.MAX_VALUE);
  }

  /** Loses the output of only so many tasks. */
  public static void arm(EmbeddedHive hive, String vertex, int tasks) {
    TaskHistory history = hive.watchTasks();
    arm(
        () ->
            history.tasks().stream()
                .filter(task -> task.vertex().equals(vertex))
                .limit(tasks)
                .forEach(task -> deleteOutput(hive, task)));
  }

  /** For reducers that can call no function: the damage comes when the fourth of them has ended. */
  public static void strikeAfterFourOf(String reducers) {
    AtomicInteger ended = new AtomicInteger();
    TaskRecorder.tell(
        task -> {
          if (task.vertex().equals(reducers) && ended.incrementAndGet() == VICTIM) {
            damage.run();
          }
        });
  }

  public static void arm(Runnable action) {
    TaskRecorder.tell(task -> {});
    TASKS.set(0);
    damage = action;
  }

  private static void deleteOutput(EmbeddedHive hive, TaskRun task) {
    delete(hive.home().toFile(), task.attempt());
  }

  private static void delete(File folder, String attempt) {
    for (File file : Objects.requireNonNullElse(folder.listFiles(), new File[0])) {
      if (file.getName().startsWith(attempt + "_")) {
        FileUtil.fullyDelete(file);
      } else if (!file.getName().equals("warehouse")) {
        delete(file, attempt);
      }
    }
  }

  @Override
  public ObjectInspector initialize(ObjectInspector[] arguments) throws UDFArgumentException {
    return arguments[0];
  }

  @Override
  public Object evaluate(DeferredObject[] arguments) throws HiveException {
    if (!counted && TASKS.incrementAndGet() == VICTIM) {
      damage.run();
    }
    counted = true;
    return arguments[0].get();
  }

  @Override
  public String getDisplayString(String[] arguments) {
    return "sabotage(" + String.join(", ", arguments) + ")";
  }
}
