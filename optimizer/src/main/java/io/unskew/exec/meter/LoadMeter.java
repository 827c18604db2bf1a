package io.unskew.exec.meter;

import io.unskew.exec.TezTaskIo;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.HashTableDummyOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.tez.TezContext;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.HashTableDummyDesc;
import org.apache.hadoop.hive.ql.plan.PlanUtils;
import org.apache.tez.runtime.api.ProcessorContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Leaves a note of how many rows a reducer task got, and how long it took over them.
 *
 * <p>Hive opens and closes a vertex's dummy operators but sends them no row, so this one can
 * neither change nor slow the task: it reads Tez's own counters at the end. The note is in the
 * scratch folder, as Hive's statistics are, because a counter for each task would pass Tez's limit
 * and fail the query.
 */
public final class LoadMeter extends HashTableDummyOperator {
  private static final long serialVersionUID = 1L;
  private static final Logger LOGGER = LoggerFactory.getLogger(LoadMeter.class);

  private String folder = "";
  private String[] shuffleInputs = {};

  private transient long startNanos;

  /** For Kryo. */
  LoadMeter() {}

  public LoadMeter(Operator<?> reducer, List<String> shuffleInputs, Path folder) {
    super(reducer.getCompilationOpContext());
    this.shuffleInputs = shuffleInputs.toArray(new String[0]);

    this.folder = folder.toString();
    HashTableDummyDesc noColumns = new HashTableDummyDesc();
    noColumns.setTbl(PlanUtils.getReduceValueTableDesc(new ArrayList<>()));
    setConf(noColumns);
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    startNanos = System.nanoTime();
  }

  @Override
  public void closeOp(boolean abort) {
    try {
      if (!abort) {
        leaveNote(TezTaskIo.context());
      }
    } catch (IOException | RuntimeException | LinkageError fault) {
      LOGGER.warn("This task's load could not be reported", fault);
    }
  }

  private void leaveNote(TezContext context) throws IOException {
    ProcessorContext task = context.getTezProcessorContext();
    TaskLoad load =
        new TaskLoad(
            task.getTaskIndex(),
            task.getVertexParallelism(),
            Arrays.stream(shuffleInputs).mapToLong(TezTaskIo::rowsReadFrom).sum(),
            TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos));
    Path note = new Path(folder, load.fileName());
    FileSystem files = note.getFileSystem(context.getJobConf());
    if (files instanceof LocalFileSystem) {
      // Hadoop would start a process to set its permissions, which costs a small task a tenth more.
      Files.createDirectories(((LocalFileSystem) files).pathToFile(note).toPath());
    } else {
      files.mkdirs(note);
    }
  }
}
