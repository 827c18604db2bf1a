package io.unskew.remedy.bypass.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.exec.rows.KeyFormat;
import io.unskew.exec.rows.RowsByKey;
import io.unskew.it.InMemoryTask;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.CompilationOpContext;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.OperatorFactory;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.PlanUtils;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The dimension's side of the bypass. */
class HotRowBroadcastTest {
  private static final int ROWS_THAT_FIT = 10;

  private final HiveKey key = new HiveKey(new byte[] {1, 7}, 42);
  private final BytesWritable value = new BytesWritable();
  private final AtomicInteger sent = new AtomicInteger();
  private HotRowBroadcast stage;
  private BroadcastOutput output;

  @BeforeEach
  void createTap() {
    key.setDistKeyLength(2);
    KeyFormat format =
        new KeyFormat(
            PlanUtils.getReduceKeyTableDesc(List.of(new FieldSchema("k", "tinyint", "")), "+", "a"),
            column -> false);
    Operator<?> sink = OperatorFactory.get(new CompilationOpContext(), new ReduceSinkDesc());
    output = new BroadcastOutput(sink, "Map 1");
    OutputCollector<HiveKey, BytesWritable> edge = (k, v) -> sent.incrementAndGet();
    output.setOutputCollector(edge);
    stage =
        new HotRowBroadcast(
            new int[] {42}, format, ROWS_THAT_FIT * RowsByKey.heapBytes(key, value));
  }

  private int rowsSentByATaskWith(int rows) throws IOException {
    sent.set(0);
    OutputCollector<HiveKey, BytesWritable> collector =
        stage.open(new InMemoryTask(0, output), (k, v) -> {});
    for (int row = 0; row < rows; row++) {
      collector.collect(key, value);
    }
    return sent.get();
  }

  @Test
  void sendsOneRowTooManySoThatReadersSeeTheOverflow() throws IOException {
    assertThat(rowsSentByATaskWith(100)).isEqualTo(ROWS_THAT_FIT + 1);
  }

  @Test
  void aRerunInTheSameContainerSendsAllItsRowsAgain() throws IOException {
    assertThat(List.of(rowsSentByATaskWith(8), rowsSentByATaskWith(8))).containsExactly(8, 8);
  }
}
