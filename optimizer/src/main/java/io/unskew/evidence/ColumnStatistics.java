package io.unskew.evidence;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.KeyProfile;
import io.unskew.balance.SampleRun;
import io.unskew.balance.Trust;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.Scan;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.verdict.Evidence;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Table;

/** The metastore's statistics of the column that a key is made from. */
public final class ColumnStatistics implements EvidenceSource {
  /** Enough to see a skew, and few enough for one quick call. */
  private static final int MOST_PARTITIONS = 100;

  private final HiveConf conf;
  private final Partitions partitions;
  private final Access access;
  private final long minRows;

  public ColumnStatistics(HiveConf conf, Partitions partitions, Access access, long minRows) {
    this.conf = conf;
    this.partitions = partitions;
    this.access = access;
    this.minRows = minRows;
  }

  @Override
  public KeyProfile refine(KeyProfile known, Shuffle shuffle, ShuffleInput input)
      throws HiveException, IOException {
    KeyProfile found = KeyProfile.unknown(0);
    for (ScanProgram program : input.programs()) {
      found =
          found.plus(
              profile(shuffle, input, program)
                  .orElse(KeyProfile.unknown(program.scan().estimatedRows())));
    }
    // Statistics that name no key say nothing of the NULLs that the plan or SKEWED BY suspect.
    boolean useful = found.size() > 0;
    return useful
        ? found
            .replacing(known)
            .trustedAtMost(Trust.PARTIAL)
            .citing(Evidence.from(Evidence.Source.COLUMN_STATISTICS))
        : known;
  }

  private Optional<KeyProfile> profile(Shuffle shuffle, ShuffleInput input, ScanProgram program)
      throws HiveException, IOException {
    List<Integer> slots = new ArrayList<>(program.scanSlotsOfKey());
    double rows = program.scan().estimatedRows();
    Optional<Table> table = program.scan().table();
    if (slots.size() != 1 || rows < Math.max(1, minRows) || !table.isPresent()) {
      return Optional.empty();
    }
    Optional<NamedKeys> keys = NamedKeys.from(slots, shuffle, input, program, conf);
    if (!keys.isPresent() || !access.allows(keys.get().keepsExtraRows())) {
      return Optional.empty();
    }
    List<SampleRun> runs = new ArrayList<>();
    double rest = rows;
    String column = program.scan().columns().get(slots.get(0)).getInternalName();
    for (Map.Entry<Optional<String>, Double> value :
        shares(program.scan(), table.get(), column).entrySet()) {
      double ofValue = rows * value.getValue();
      keys.get()
          .keyOf(singletonList(value.getKey().orElse(null)))
          .ifPresent(key -> runs.add(SampleRun.stated(key, ofValue)));
      rest -= ofValue;
    }
    return Optional.of(KeyProfile.measured(runs, Math.max(0, rest), keys.get().unmatchableKeys()));
  }

  private Map<Optional<String>, Double> shares(Scan scan, Table table, String column)
      throws HiveException {
    if (table.isPartitionKey(column) || table.isTemporary()) {
      return Collections.emptyMap();
    }
    List<Path> largest =
        scan.folders().keySet().stream()
            .filter(folder -> partitions.statistic(folder, "numRows") > 0)
            .sorted(Comparator.comparingLong(folder -> -partitions.statistic(folder, "numRows")))
            .limit(MOST_PARTITIONS)
            .collect(toList());
    List<String> names = new ArrayList<>();
    largest.forEach(
        folder -> partitions.at(folder).ifPresent(partition -> names.add(partition.getName())));
    double rows =
        table.isPartitioned()
            ? largest.stream().mapToDouble(folder -> partitions.statistic(folder, "numRows")).sum()
            : scan.estimatedRows();
    if (rows == 0) {
      return Collections.emptyMap();
    }
    return HiveCompat.columnStatistics(Hive.get(conf), table, names, singletonList(column)).stream()
        .findFirst()
        .map(statistics -> FrequentValues.in(statistics.getStatsData(), rows))
        .orElse(Collections.emptyMap());
  }
}
