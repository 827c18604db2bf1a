package io.unskew.exec;

import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/**
 * One step between a reduce sink and its shuffle, which sees each row serialized and with its hash.
 * The same object is a part of the plan, its lines in EXPLAIN, and the task's code.
 */
public abstract class SinkStage extends ExplainedDesc {
  private static final long serialVersionUID = 1L;

  /** A stage at work in one task. */
  public interface Run extends OutputCollector<HiveKey, BytesWritable> {
    /** Gets the sink's input before the sink does. */
    default void handOn(Object rows, Operator<?> sink) throws HiveException {
      sink.process(rows, 0);
    }

    /** Comes after the last row, unless the task is aborted. */
    default void finish() throws HiveException, IOException {}

    /** Comes last, even if the task is aborted. */
    default void release() {}
  }

  /** What a stage may ask of its task. */
  public interface Context {
    Configuration settings();

    int taskIndex();

    /** The vertex that reads the shuffle. */
    String destination();

    void count(String counter, long rows);

    /** For EXPLAIN ANALYZE, where the sink's own count would include diverted rows. */
    void countShuffledRow();

    /** The operator that the plan has put beside the sink for this stage. */
    Operator<?> branch();

    /** Throws unless the task has read all its input. Only a stage that replays may ask. */
    void checkInputEnded() throws HiveException;
  }

  /**
   * Derived from the fields that {@link #open} acts on, so that a plan cannot claim other traits
   * than it has.
   */
  public abstract Set<Trait> traits();

  /**
   * If it only shares each of Hive's reducers among several: for each of those, the one of Hive's.
   */
  public Optional<int[]> origins() {
    return Optional.empty();
  }

  public abstract Run open(Context task, OutputCollector<HiveKey, BytesWritable> next)
      throws HiveException, IOException;

  /** The start of its operator's id. */
  protected abstract String kind();

  /** Sends made-up rows down the paths that real ones would take. */
  protected void rehearse(Run run) throws IOException {}

  protected static void sendMadeUpRows(Run run, byte[] serializedKey, int... hashes)
      throws IOException {
    for (int hash : hashes) {
      HiveKey key = new HiveKey(serializedKey, hash);
      key.setDistKeyLength(key.getLength());
      run.collect(key, new BytesWritable());
    }
  }
}
