package io.unskew.cli.doctor;

import static java.util.Comparator.comparingDouble;

import io.unskew.cli.command.ReportingCommand;
import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.hive.TableName;
import io.unskew.cli.user.UserError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code unskew doctor}. */
@Command(
    name = "doctor",
    description = "Find why a table's buckets or files are uneven, and a better layout.")
public final class DoctorCommand extends ReportingCommand {

  @Parameters(paramLabel = "DB[.TABLE]", description = "A table, or a whole database.")
  private String target = "";

  @Option(
      names = "--key",
      split = ",",
      paramLabel = "COLS",
      description = "The key to examine. Default: the bucket columns.")
  private List<String> key = new ArrayList<>();

  @Option(
      names = "--partition",
      paramLabel = "SPEC",
      description = "Read only these partitions: day=2026-06-01,region=eu.")
  private String partition = "";

  @Option(names = "--buckets", paramLabel = "N", description = "A bucket count to try.")
  private @Nullable Integer buckets;

  @Option(
      names = "--sample",
      paramLabel = "PERCENT",
      description = "Count only this share of the rows.")
  private double percent = 100;

  @Option(
      names = "--file-size",
      paramLabel = "MB",
      description = "The size of a good file. Default: 256.")
  private double megabytes = 256;

  @Option(
      names = "--fail-above",
      paramLabel = "RATIO",
      description = "Exit with 1 if the fullest bucket or file exceeds RATIO times the mean.")
  private @Nullable Double failAbove;

  @Override
  protected Inquiry prepare() {
    List<String> path =
        Stream.of(target.split("\\.", -1)).map(part -> StringUtils.strip(part, "` ")).toList();
    require(
        path.size() <= 2 && !path.contains(""), "name a table as DB.TABLE, or a database as DB");
    require(
        path.size() == 2 || (key.isEmpty() && partition.isEmpty()),
        "--key and --partition need one table, named as DB.TABLE");
    require(percent > 0 && percent <= 100, "--sample must be above 0 and at most 100");
    require(megabytes >= 0.001, "--file-size must be at least 0.001");
    require(
        buckets == null || (buckets > 1 && buckets <= Bucketing.MOST),
        "--buckets must be from 2 to " + Bucketing.MOST);
    require(
        failAbove == null || failAbove >= 1,
        "--fail-above must be at least 1, which is perfectly even");
    Request request =
        new Request(
            key.stream().map(name -> StringUtils.strip(name, "` ")).toList(),
            PartitionSpec.parse(partition),
            buckets,
            percent / 100,
            (long) (megabytes * (1 << 20)));
    return (hive, progress) -> {
      Doctor doctor = new Doctor(hive, progress, request);
      if (path.size() == 1) {
        return examineDatabase(hive, doctor, path.get(0));
      }
      TableInfo table = TableInfo.describe(hive, new TableName(path.get(0), path.get(1)));
      require(
          table.isStoredByHive(),
          table.name()
              + " is a view or has a storage handler: it has no buckets or files of Hive's");
      return new DoctorReport(target, failAbove, List.of(doctor.examine(table)), Map.of());
    };
  }

  /** One table that cannot be read must not cost a scheduled run all the others. */
  private DoctorReport examineDatabase(HiveClient hive, Doctor doctor, String database) {
    require(
        hive.lines("SHOW DATABASES").stream().anyMatch(database::equalsIgnoreCase),
        "there is no database " + database + "; name a table as DB.TABLE");
    List<Diagnosis> tables = new ArrayList<>();
    Map<String, String> failures = new TreeMap<>();
    for (String tableName : hive.lines("SHOW TABLES IN " + Sql.name(database))) {
      TableName name = new TableName(database, tableName);
      try {
        TableInfo table = TableInfo.describe(hive, name);
        if (table.isStoredByHive()) {
          tables.add(doctor.examine(table));
        }
      } catch (UserError e) {
        failures.put(name.toString(), e.getMessage());
      }
    }
    tables.sort(comparingDouble(Diagnosis::imbalance).reversed());
    return new DoctorReport(target, failAbove, tables, failures);
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new UserError(message);
    }
  }
}
