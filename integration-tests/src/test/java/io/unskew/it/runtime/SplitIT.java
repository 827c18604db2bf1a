package io.unskew.it.runtime;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.unskew.it.Clicks;
import io.unskew.it.Comparison;
import io.unskew.it.TableFiles;
import io.unskew.it.TestHive;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Splitting at run time, on every Hive version. */
@ExtendWith(Prerequisites.class)
class SplitIT {
  private final TestHive hive = Clicks.open();

  @Test
  void splitsAJoinOnAUsersFunction() {
    Comparison join =
        hive.query(
            "SELECT c.id, m.name FROM clicks c JOIN members m ON same(c.member) = m.member",
            Clicks.ON_FOUR);
    assertThat(join).isSplitWithin(1.3);
    assertThat(join.hooked().messages())
        .last()
        .asString()
        .matches(
            "Unskew: Reducer 2, clicks JOIN members on member: 1 partition turned out heavy\\. It was split, and \\d+ reducers ran; fullest reducer [\\d,]+ -> [\\d,]+ rows, [\\d.]+x -> 1\\.\\dx \\(measured\\)\\. Changes: split, hash_join\\.");
    JsonNode audited = join.hooked().audit().get(1);
    assertThat(audited.at("/before/fullest_rows").longValue())
        .isEqualTo(Collections.max(join.stock().loads("Reducer 2")));
    assertThat(audited.at("/measured/fullest_rows").longValue())
        .isEqualTo(Collections.max(join.hooked().loads("Reducer 2")));
    assertThat(audited.get("outcome").asText()).isEqualTo("cured");
  }

  @Tag("long")
  @Test
  void splitsAHotPartitionAndNoOther() {
    Comparison write =
        hive.write(
            List.of(
                "DROP TABLE IF EXISTS by_channel",
                "CREATE TABLE by_channel (id INT, paid DECIMAL(9,2)) PARTITIONED BY (channel STRING) STORED AS ORC"),
            "INSERT INTO by_channel PARTITION (channel) SELECT id, paid, channel FROM clicks",
            "SELECT * FROM by_channel",
            with(
                Clicks.ON_FOUR,
                "hive.optimize.sort.dynamic.partition.threshold=1",
                "hive.optimize.sort.dynamic.partition=true"));
    assertThat(write).isSplitWithin(1.3);
    TableFiles table = TableFiles.named("by_channel", hive);
    assertThat(table.files().size() - table.filesIn("channel=app"))
        .as("files of the nine small partitions")
        .isEqualTo(9);
  }

  @Tag("long")
  @Test
  void mergesAnEvenJoinsPartitionsAsTezWould() {
    assertThat(
            hive.query(
                "SELECT c.id, m.name FROM clicks c JOIN members m ON same(c.id % 2000) = m.member",
                with(
                    Clicks.MANY_TASKS,
                    "mapreduce.job.reduces=-1",
                    "hive.tez.auto.reducer.parallelism=true",
                    "hive.exec.reducers.max=12",
                    "hive.exec.reducers.bytes.per.reducer=100000",
                    "hive.tez.max.partition.factor=6",
                    "hive.tez.min.partition.factor=0.1")))
        .says("it is watched")
        .isUntouched();
  }
}
