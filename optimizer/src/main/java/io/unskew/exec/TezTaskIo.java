package io.unskew.exec;

import io.unskew.exec.rows.KeySorter;
import io.unskew.exec.rows.LocalDisks;
import io.unskew.hive.TaskInternals;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Collections;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.tez.KeyValuesAdapter;
import org.apache.hadoop.hive.ql.exec.tez.ReduceRecordSource;
import org.apache.hadoop.hive.ql.exec.tez.TezContext;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.common.counters.TezCounter;
import org.apache.tez.common.counters.TezCounters;
import org.apache.tez.runtime.api.AbstractLogicalInput;
import org.apache.tez.runtime.api.Input;
import org.apache.tez.runtime.api.LogicalInput;
import org.apache.tez.runtime.api.MergedLogicalInput;
import org.apache.tez.runtime.api.ProcessorContext;
import org.apache.tez.runtime.api.Reader;
import org.apache.tez.runtime.library.input.OrderedGroupedKVInput;
import org.jspecify.annotations.Nullable;

/** The running Tez task's inputs, and Tez's counters of the rows that it reads and sends. */
public final class TezTaskIo {
  private TezTaskIo() {}

  public static TezContext context() {
    return (TezContext) MapredContext.get();
  }

  public static ProcessorContext task() {
    return context().getTezProcessorContext();
  }

  /** 0 outside a Tez task, as in a rehearsal. */
  public static int vertexIndex() {
    return MapredContext.get() instanceof TezContext ? task().getTaskVertexIndex() : 0;
  }

  /**
   * For one table or sorter. Tez gives 70% of the heap to its buffers, and a partial aggregation
   * may follow.
   */
  public static long spareHeap() {
    return task().getTotalMemoryAvailableToTask() / 8;
  }

  public static LocalDisks disks() {
    return new LocalDisks(task().getWorkDirs());
  }

  public static KeySorter newSorter(long maxBytes) {
    return new KeySorter(Math.min(maxBytes, spareHeap()), disks(), task()::notifyProgress);
  }

  /**
   * Puts something between a reducer and the records of its only input. The last one put there is
   * nearest to the reducer.
   */
  public static void wrapReader(UnaryOperator<KeyValuesAdapter> wrapper) {
    TaskInternals.wrapReader((ReduceRecordSource) context().getRecordSources()[0], wrapper);
  }

  /** Waits for the rows that a vertex sends to this task. */
  public static Reader rowsFrom(String vertex) throws IOException {
    LogicalInput input = context().getInput(vertex);
    try {
      input.start();
      task().waitForAnyInputReady(Collections.<Input>singletonList(input));
      return input.getReader();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for " + vertex);
    } catch (Exception e) {
      throw new IOException("Cannot read the rows from " + vertex, e);
    }
  }

  /** 0 if the task has no such input. */
  public static long rowsReadFrom(String vertex) {
    return members(context().getInput(vertex))
        .mapToLong(input -> rowCounter(input).getValue())
        .sum();
  }

  /** Tez counts records, and users read its counters as rows. */
  public static void addToRowsReadFrom(String vertex, long rows) {
    members(context().getInput(vertex))
        .findFirst()
        .ifPresent(input -> rowCounter(input).increment(rows));
  }

  public static void addToRowsSent(long rows) {
    if (rows > 0) {
      task().getCounters().findCounter(TaskCounter.OUTPUT_RECORDS).increment(rows);
    }
  }

  public static TezCounters countersOf(Input input) {
    return ((AbstractLogicalInput) input).getContext().getCounters();
  }

  private static Stream<Input> members(@Nullable Input input) {
    if (input instanceof MergedLogicalInput) {
      return ((MergedLogicalInput) input).getInputs().stream();
    }
    return input == null ? Stream.empty() : Stream.of(input);
  }

  private static TezCounter rowCounter(Input input) {
    return countersOf(input)
        .findCounter(
            input instanceof OrderedGroupedKVInput
                ? TaskCounter.REDUCE_INPUT_RECORDS
                : TaskCounter.INPUT_RECORDS_PROCESSED);
  }
}
