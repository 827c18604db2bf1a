package io.unskew.task;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.HashTableDummyOperator;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.tez.TezContext;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.HashTableDummyDesc;
import org.apache.hadoop.hive.ql.plan.PlanUtils;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.runtime.api.AbstractLogicalInput;
import org.apache.tez.runtime.api.Input;
import org.apache.tez.runtime.api.MergedLogicalInput;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.library.input.OrderedGroupedKVInput;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Leaves a note of how many rows a reducer task got, and how long it took over them.
 *
 * <p>Hive opens and closes a vertex's dummy operators but sends them no row, so this one can
 * neither change nor slow the join: it reads Tez's own counters at the end. The note is a file, as
 * Hive's statistics are, because a counter for each task would pass Tez's limit and fail the query.
 */
public final class LoadMeter extends HashTableDummyOperator {
  private static final long serialVersionUID = 1L;
  private static final Logger LOGGER = LoggerFactory.getLogger(LoadMeter.class);

  private String folder = "";
  private String[] shuffleInputs = {};

  /** The vertex's own map, in which a bypass may yet replace one of those inputs by a union. */
  private Map<Integer, String> inputsByTag = new HashMap<>();

  private transient long startNanos;

  /** For Kryo. */
  LoadMeter() {}

  public LoadMeter(
      Operator<?> join, List<String> shuffleInputs, Map<Integer, String> inputsByTag, Path folder) {
    super(join.getCompilationOpContext());
    this.shuffleInputs = shuffleInputs.toArray(new String[0]);
    this.inputsByTag = inputsByTag;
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
        leaveNote((TezContext) MapredContext.get());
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
            Stream.concat(Arrays.stream(shuffleInputs), inputsByTag.values().stream())
                .distinct()
                .map(context::getInput)
                .filter(Objects::nonNull)
                .mapToLong(LoadMeter::rowsRead)
                .sum(),
            TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos));
    Path note = new Path(folder, load.fileName());
    note.getFileSystem(context.getJobConf()).create(note).close();
  }

  private static long rowsRead(Input input) {
    if (input instanceof MergedLogicalInput) {
      return ((MergedLogicalInput) input).getInputs().stream().mapToLong(LoadMeter::rowsRead).sum();
    }
    TaskCounter rows =
        input instanceof OrderedGroupedKVInput
            ? TaskCounter.REDUCE_INPUT_RECORDS
            : TaskCounter.INPUT_RECORDS_PROCESSED;
    return ((AbstractLogicalInput) input).getContext().getCounters().findCounter(rows).getValue();
  }
}
