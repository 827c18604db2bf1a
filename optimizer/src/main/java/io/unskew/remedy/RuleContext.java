package io.unskew.remedy;

import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.Storage;
import io.unskew.rewrite.SessionOptions;
import io.unskew.balance.AdminLimits;
import io.unskew.balance.Skew;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.TezGraph;
import io.unskew.hive.TezSettings;
import io.unskew.plan.EncodedTable;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.evidence.sample.FolderSizes;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.QueryProperties;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.MapWork;

/** A shuffle that is or may be skewed, and what a rule may use to cure it. */
public final class RuleContext {
  public final Shuffle shuffle;
  public final Skew skew;
  public final HiveConf conf;
  public final QueryProperties query;
  public final AdminLimits limits;

  /** A folder that the statement's tasks share. */
  public final Path scratch;

  public final SessionOptions wishes;

  /** Whether the evidence may be far off, so that a remedy should be watched too. */
  public final boolean isDoubtful;

  public final Storage storage;
  private final Map<EncodedTable, TableGrowth> growth = new HashMap<>();

  public RuleContext(Shuffle shuffle, Skew skew, QueryContext statement, boolean isDoubtful) {
    this.shuffle = shuffle;
    this.skew = skew;
    this.conf = statement.conf;
    this.query = statement.query;
    this.limits = statement.limits;
    this.scratch = statement.scratch;
    this.wishes = statement.wishes;
    this.isDoubtful = isDoubtful;
    this.storage = statement.storage;
  }

  /** A table's columns are sampled when the first rule asks. */
  public Stream<TableGrowth> growthOfTables() {
    return shuffle.writes().encodedTables().stream().map(this::growthOf);
  }

  /** Of the tables in which each part of a key has a file of its own. */
  public Stream<TableGrowth> growthOfOwnTables() {
    return shuffle.writes().encodedTables().stream()
        .filter(table -> table.hasFilesOfEachReducer)
        .map(this::growthOf);
  }

  private TableGrowth growthOf(EncodedTable table) {
    return growth.computeIfAbsent(
        table, key -> TableGrowth.sample(this, key, storage.dictionaries));
  }

  /** A high estimate of the tasks that send it rows. Where nothing tells, each row has its own. */
  public double sourceTasks() {
    double tasks = 0;
    for (PlanNode sink : shuffle.sinks()) {
      if (sink.mainWork() instanceof MapWork) {
        try {
          FolderSizes.Size size =
              storage.sizes.sizeOf(HiveCompat.aliasesByPath((MapWork) sink.mainWork()).keySet());
          tasks += new TezSettings(conf).scanTasks(size.files, size.bytes);
        } catch (HiveException | IOException unmeasured) {
          return skew.load();
        }
      } else {
        tasks += TezGraph.partitionsOf(sink.work());
      }
    }
    return tasks;
  }

  public boolean isOnTez() {
    return shuffle.stage().graph().isPresent();
  }

  public TezGraph graph() throws Refused {
    return shuffle.stage().graph().orElseThrow(() -> new Refused(Refusal.NOT_ON_TEZ));
  }
}
