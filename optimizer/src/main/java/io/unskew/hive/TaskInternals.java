package io.unskew.hive;

import static java.util.Collections.emptyList;

import java.util.Collection;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.tez.KeyValuesAdapter;
import org.apache.hadoop.hive.ql.exec.tez.ReduceRecordSource;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.binarysortable.InputByteBuffer;
import org.apache.hadoop.hive.serde2.binarysortable.fast.BinarySortableDeserializeRead;
import org.apache.tez.runtime.api.Input;
import org.apache.tez.runtime.library.common.InputAttemptIdentifier;
import org.apache.tez.runtime.library.input.UnorderedKVInput;

/** The private parts of Hive's and Tez's task code that added operators reach into. */
public final class TaskInternals {
  private static final String READER = "reader";
  private static final String FETCHING = "shuffleManager";
  private static final String DISCARDED = "obsoletedInputs";

  private TaskInternals() {}

  /** It knows how far the reader has come. */
  public static InputByteBuffer bufferOf(BinarySortableDeserializeRead reader) {
    return (InputByteBuffer) ByName.getField(reader, "inputByteBuffer");
  }

  public static void wrapReader(
      ReduceRecordSource source, UnaryOperator<KeyValuesAdapter> wrapper) {
    ByName.setField(
        source, READER, wrapper.apply((KeyValuesAdapter) ByName.getField(source, READER)));
  }

  /** Fails as {@link #wrapReader} would in a task. */
  public static void rehearseWrapping() {
    ByName.setField(new ReduceRecordSource(), READER, null);
  }

  /**
   * The attempts whose output a broadcast input has been told is lost; none before it has started.
   */
  @SuppressWarnings("unchecked") // The field's own type.
  public static Collection<InputAttemptIdentifier> discardedAttemptsOf(Input broadcast) {
    return ByName.fieldIfSet(broadcast, FETCHING)
        .map(fetching -> (Collection<InputAttemptIdentifier>) ByName.getField(fetching, DISCARDED))
        .orElse(emptyList());
  }

  /** Fails as {@link #discardedAttemptsOf} would in a task. */
  public static void rehearseWatching() {
    ByName.field(ByName.field(UnorderedKVInput.class, FETCHING).getType(), DISCARDED);
  }

  /** Reads a sink's keys or values as its reducer does. */
  public static AbstractSerDe serDeOf(TableDesc serialized, Configuration conf) {
    return ByName.call(
        serialized,
        ByName.has(serialized, "getSerDe", conf) ? "getSerDe" : "getDeserializer",
        conf);
  }
}
