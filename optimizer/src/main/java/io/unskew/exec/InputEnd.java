package io.unskew.exec;

import java.util.Arrays;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.tez.MapRecordSource;
import org.apache.hadoop.hive.ql.exec.tez.RecordSource;
import org.apache.hadoop.hive.ql.exec.tez.ReduceRecordSource;
import org.apache.hadoop.hive.ql.exec.tez.TezContext;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * Tells whether a Tez task has worked through all of its input. The {@code abort} with which Hive
 * closes operators does not: it is false in many attempts that have failed.
 *
 * <p>A task's main loop asks one record source for records until that has no more. A stand-in takes
 * the source's place between those calls, and sees the last one return.
 */
public final class InputEnd {
  private final RecordSource[] ofTheTask;
  private final RecordSource[] originals;
  private boolean reached;

  private InputEnd(RecordSource[] ofTheTask) {
    this.ofTheTask = ofTheTask;
    this.originals = ofTheTask.clone();
  }

  /** For an operator that is being initialized. Outside a Tez task, the end is never reached. */
  public static InputEnd watch() {
    boolean inATask = MapredContext.get() instanceof TezContext;
    InputEnd end =
        new InputEnd(inATask ? TezTaskIo.context().getRecordSources() : new RecordSource[0]);
    // Which of a join's sources the main loop asks shows only at its first call.
    Arrays.setAll(end.ofTheTask, end::standIn);
    return end;
  }

  /** For a task that is about to leave something behind for others. */
  public void check() throws HiveException {
    if (!reached) {
      throw new HiveException("The task ended before its input did, so its rows are not kept");
    }
  }

  private RecordSource standIn(int index) {
    if (ofTheTask instanceof MapRecordSource[]) {
      return new MapRecordSource() {
        @Override
        public boolean pushRecord() throws HiveException {
          return push(index, this);
        }
      };
    }
    return new ReduceRecordSource() {
      @Override
      public boolean pushRecord() throws HiveException {
        return push(index, this);
      }

      /** A merge join on another branch may be initialized later. */
      @Override
      public void setFlushLastRecord(boolean flush) {
        ((ReduceRecordSource) originals[index]).setFlushLastRecord(flush);
      }
    };
  }

  /** The operators, and Hive when it closes the task, find only the real sources. */
  private boolean push(int index, RecordSource standIn) throws HiveException {
    System.arraycopy(originals, 0, ofTheTask, 0, originals.length);
    reached = !originals[index].pushRecord();
    if (!reached) {
      ofTheTask[index] = standIn;
    }
    return !reached;
  }
}
