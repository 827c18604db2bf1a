package io.unskew.exec.stitch;

import io.unskew.exec.TaskOrigins;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.SinkOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;

/** One file sink whose files are to be stitched. */
public final class StitchedSink {
  final FileSinkDesc desc;
  final Stitch stitch;
  final StitchFormat format;
  private final Optional<TaskOrigins> origins;

  /** Only {@link Stitch#SMALL_FILES} can do without the origins. */
  public StitchedSink(
      FileSinkDesc desc, Stitch stitch, Optional<TaskOrigins> origins, Configuration conf) {
    this.desc = desc;
    this.stitch = stitch;
    this.format = StitchFormat.of(desc, conf).get();
    this.origins = origins;
  }

  /** In the order in which they must take their names. */
  List<FileGroup> groupsIn(SinkOutput output, HiveConf conf) throws IOException {
    List<FileGroup> groups = new ArrayList<>();
    Optional<int[]> ofWriters =
        stitch == Stitch.SMALL_FILES ? Optional.of(new int[0]) : origins.get().read(conf);
    if (ofWriters.isPresent()) {
      for (List<FileStatus> folder : output.byFolder()) {
        groups.addAll(
            stitch == Stitch.HIVES_FILES
                ? FileGroup.byOrigin(folder, number -> originOf(number, ofWriters.get()))
                : FileGroup.ofSmallFiles(folder, HiveSettings.smallFileBytes(conf)));
      }
    }
    return groups;
  }

  private long originOf(long number, int[] ofWriters) {
    return BucketRenumbering.isNeededFor(desc)
        ? number % desc.getDynPartCtx().getNumBuckets()
        : ofWriters[Math.toIntExact(number)];
  }

  /**
   * The table's own settings of its format. ORC's calendar among them decides what the footer says
   * of all dates.
   */
  Map<String, String> settings() {
    Properties table = desc.getTableInfo().getProperties();
    Map<String, String> settings = new HashMap<>();
    table.stringPropertyNames().stream()
        .filter(name -> name.matches("(orc|parquet)\\..*"))
        .forEach(name -> settings.put(name, table.getProperty(name)));
    return settings;
  }
}
