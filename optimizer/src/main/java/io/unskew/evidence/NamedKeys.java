package io.unskew.evidence;

import io.unskew.balance.KeyProfile;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.verdict.Evidence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.jspecify.annotations.Nullable;

/** Finds the join keys that given values of some slots turn into on their way to the sink. */
final class NamedKeys {
  private final ScanProgram program;
  private final List<Integer> slots;
  private final Pipeline pipeline;
  private final KeyEncoder encoder;

  private NamedKeys(
      ScanProgram program, List<Integer> slots, Pipeline pipeline, KeyEncoder encoder) {
    this.program = program;
    this.slots = slots;
    this.pipeline = pipeline;
    this.encoder = encoder;
  }

  /** Empty unless the key follows from these slots alone. */
  static Optional<NamedKeys> from(
      List<Integer> slots, Shuffle shuffle, ShuffleInput input, ScanProgram program, HiveConf conf)
      throws HiveException, IOException {
    Pipeline pipeline =
        new Pipeline(program, new HashSet<>(slots), program.keySlots(), Pipeline.NO_TABLES);
    return slots.contains(-1) || pipeline.obstacleTo(program.keySlots()).isPresent()
        ? Optional.empty()
        : Optional.of(
            new NamedKeys(program, slots, pipeline, new KeyEncoder(shuffle, input, program, conf)));
  }

  /** The key for one value a slot, as text or null; empty if no such row reaches the join. */
  Optional<Long> keyOf(List<@Nullable String> values) throws HiveException {
    Object[] row = new Object[program.slotTypes().size()];
    for (int i = 0; i < slots.size(); i++) {
      String text = values.get(i);
      row[slots.get(i)] =
          text == null ? null : Pipeline.fromText(text, program.slotTypes().get(slots.get(i)));
      if (text != null && row[slots.get(i)] == null) {
        return Optional.empty();
      }
    }
    List<Long> keys = new ArrayList<>();
    pipeline.into(passed -> keys.add(encoder.idOf(passed))).accept(row);
    return keys.stream().findFirst();
  }

  /** {@code known}, with the keys of these rows of values taken to be hot. */
  KeyProfile assumeHot(KeyProfile known, List<List<@Nullable String>> rows, Evidence.Source source)
      throws HiveException {
    List<Long> keys = new ArrayList<>();
    for (List<@Nullable String> values : rows) {
      keyOf(values).ifPresent(keys::add);
    }
    return keys.isEmpty()
        ? known
        : known.assumingHot(keys, unmatchableKeys()).citing(Evidence.from(source));
  }

  Map<Long, byte[]> unmatchableKeys() {
    return encoder.unmatchableKeys();
  }

  boolean keepsExtraRows() {
    return pipeline.keepsExtraRows();
  }
}
