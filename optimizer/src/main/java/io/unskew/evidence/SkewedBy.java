package io.unskew.evidence;

import static java.util.stream.Collectors.toList;

import io.unskew.balance.KeyProfile;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.verdict.Evidence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.jspecify.annotations.Nullable;

/** The values that a table's {@code SKEWED BY} clause declares. */
public final class SkewedBy implements EvidenceSource {
  private final HiveConf conf;

  public SkewedBy(HiveConf conf) {
    this.conf = conf;
  }

  @Override
  public KeyProfile refine(KeyProfile known, Shuffle shuffle, ShuffleInput input)
      throws HiveException, IOException {
    KeyProfile refined = known;
    for (ScanProgram program : input.programs()) {
      Table table = program.scan().table().orElse(null);
      if (table != null && !table.getSkewedColNames().isEmpty()) {
        // Only the declared columns that the query reads have a slot.
        List<String> declared = table.getSkewedColNames();
        List<String> read =
            declared.stream().filter(c -> program.scanSlot(c) >= 0).collect(toList());
        List<List<@Nullable String>> values = new ArrayList<>();
        for (List<String> row : table.getSkewedColValues()) {
          values.add(
              read.stream().map(column -> row.get(declared.indexOf(column))).collect(toList()));
        }
        List<Integer> slots = read.stream().map(program::scanSlot).collect(toList());
        Optional<NamedKeys> keys = NamedKeys.from(slots, shuffle, input, program, conf);
        if (keys.isPresent()) {
          refined = keys.get().assumeHot(refined, values, Evidence.Source.SKEWED_BY);
        }
      }
    }
    return refined;
  }
}
