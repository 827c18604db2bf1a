package io.unskew.bench;

import io.unskew.cli.data.OrcTable;
import io.unskew.cli.data.Shop;
import io.unskew.embedded.HiveSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.thrift.TException;

/** The table {@code days}: 10,000 partitions of 2,000 orders, half of them for the best seller. */
final class ManyPartitions {
  private static final String DIRECT_SQL = "metastore.try.direct.sql";
  private static final int PARTITIONS = 10_000;
  private static final int ROWS_OF_A_PARTITION = 2000;

  private ManyPartitions() {}

  static void create(HiveSession session, Path home) throws IOException {
    new OrcTable("one_day", ROWS_OF_A_PARTITION, 1)
        .number("id", (row, random) -> row)
        .text("product", new Shop(20_000_000).bestSeller(0.5))
        .create(session::execute, home);
    Path file = home.resolve("one_day/000000_0");
    session.execute(
        "CREATE EXTERNAL TABLE days (id BIGINT, product STRING) PARTITIONED BY (day INT) STORED AS ORC");
    // ADD PARTITION would take many minutes, and leave out the statistics.
    try {
      Table table = Hive.get().getTable("days").getTTable();
      List<Partition> partitions = new ArrayList<>();
      for (int day = 0; day < PARTITIONS; day++) {
        Path folder = Files.createDirectories(home.resolve("days/day=" + day));
        Files.createLink(folder.resolve(file.getFileName()), file);
        partitions.add(describe(table, day, folder, Files.size(file)));
      }
      // The embedded metastore creates its tables on first use, which direct SQL does not trigger.
      IMetaStoreClient metastore = Hive.get().getMSC();
      metastore.setMetaConf(DIRECT_SQL, "false");
      metastore.add_partitions(partitions);
      metastore.setMetaConf(DIRECT_SQL, "true");
    } catch (HiveException | TException e) {
      throw new IOException(e);
    }
  }

  private static Partition describe(Table table, int day, Path folder, long bytes) {
    StorageDescriptor storage = table.getSd().deepCopy();
    storage.setLocation(folder.toUri().toString());
    Map<String, String> statistics =
        Map.of(
            "numFiles", "1",
            "numRows", Integer.toString(ROWS_OF_A_PARTITION),
            "totalSize", Long.toString(bytes),
            "rawDataSize", Integer.toString(100 * ROWS_OF_A_PARTITION),
            "COLUMN_STATS_ACCURATE", "{\"BASIC_STATS\":\"true\"}");
    return new Partition(
        Collections.singletonList(Integer.toString(day)),
        table.getDbName(),
        table.getTableName(),
        0,
        0,
        storage,
        new HashMap<>(statistics));
  }
}
