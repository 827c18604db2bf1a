package io.unskew.hive;

import static java.util.Collections.singletonList;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.CompilationOpContext;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.RowSchema;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.tez.TezTask;
import org.apache.hadoop.hive.ql.optimizer.GenMapRedUtils;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.PartitionDesc;
import org.apache.hadoop.hive.ql.plan.PlanUtils;
import org.apache.hadoop.hive.ql.plan.TezWork;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * A Tez job that Hive did not plan. It has one task for each file in some folders, whose text an
 * operator gets as a row.
 */
public final class AddedJob {
  private static final String COLUMN = "line";

  private final TezTask task = new TezTask();
  private final MapWork vertex;
  private final Operator<?> scan;

  public AddedJob(String name, HiveConf conf) {
    vertex = new MapWork(name);
    // Any other input format would have Tez group the tiny files into one task.
    vertex.setUseBucketizedHiveInputFormat(true);
    RowSchema schema = new RowSchema();
    ByName.run(
        schema,
        "setSignature",
        new ArrayList<>(
            singletonList(new ColumnInfo(COLUMN, TypeInfoFactory.stringTypeInfo, "", false))));
    scan = GenMapRedUtils.createTemporaryTableScanOperator(new CompilationOpContext(), schema);
    HiveCompat.scansByAlias(vertex).put(COLUMN, scan);
    TezWork dag = new TezWork(conf.get("hive.query.id") + ":" + name, conf);
    dag.add(vertex);
    task.setId(name);
    task.setWork(dag);
    task.setConf(conf);
  }

  /** The operator whose children get the rows. */
  public Operator<?> scan() {
    return scan;
  }

  public void read(Path folder) {
    vertex.addPathToAlias(folder, COLUMN);
    vertex.addPathToPartitionInfo(
        folder, new PartitionDesc(PlanUtils.getDefaultTableDesc("1", COLUMN), null));
  }

  /** Runs as a part of the statement that {@code running} belongs to, and throws if it fails. */
  public void runWithin(Task<?> running) throws IOException {
    Object state = ByName.getField(running, "queryState");
    if (ByName.has(running, "getDriverContext")) {
      ByName.run(
          task,
          "initialize",
          state,
          running.getQueryPlan(),
          ByName.call(running, "getDriverContext"),
          scan.getCompilationOpContext());
    } else {
      ByName.run(
          task,
          "initialize",
          state,
          running.getQueryPlan(),
          ByName.getField(running, "taskQueue"),
          HiveCompat.contextOf(running));
    }
    // Hive 4 tells the client the written rows of whichever job ran last.
    Optional<Long> rowsWritten =
        ByName.has(state, "getNumModifiedRows")
            ? Optional.of(ByName.call(state, "getNumModifiedRows"))
            : Optional.empty();
    int failure = task.executeTask(null);
    rowsWritten.ifPresent(rows -> ByName.run(state, "setNumModifiedRows", rows));
    if (failure != 0) {
      throw new IOException(
          "The job " + task.getId() + " failed",
          (Throwable) ByName.fieldIfSet(task, "exception").orElse(null));
    }
  }

  public void cancel() {
    task.shutdown();
  }
}
