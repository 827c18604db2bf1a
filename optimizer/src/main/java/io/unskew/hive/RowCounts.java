package io.unskew.hive;

import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.Statistics;

/**
 * Keeps EXPLAIN ANALYZE true. Hive runs the query, and each operator leaves its count in a folder
 * that is named by its id. Hive then compiles the query again, and shows each count by that id.
 */
public final class RowCounts {
  private RowCounts() {}

  /** For an operator that takes another's place, and emits the same rows. */
  public static void inherit(Operator<?> original, Operator<?> heir) {
    heir.getConf().setStatistics(original.getStatistics());
    heir.getConf().setRuntimeStatsTmpDir(original.getConf().getRuntimeStatsTmpDir());
  }

  /** For an operator that does the same as another, on other rows. */
  public static void countApart(Operator<?> model, Operator<?> added, HiveConf conf)
      throws IOException {
    Statistics estimate = model.getStatistics();
    if (estimate != null) {
      added.getConf().setStatistics(estimate.clone());
      added.getStatistics().setRunTimeNumRows(-1);
    }
    String ofTheModel = model.getConf().getRuntimeStatsTmpDir();
    if (ofTheModel != null) {
      Path folder = new Path(new Path(ofTheModel).getParent(), added.getOperatorId());
      folder.getFileSystem(conf).mkdirs(folder);
      added.getConf().setRuntimeStatsTmpDir(folder.toString());
    }
  }

  /** For a sink that counts rows which a tap then keeps out of the shuffle. */
  public static void countInPlaceOf(Operator<?> sink, Operator<?> tap) {
    tap.getConf().setRuntimeStatsTmpDir(sink.getConf().getRuntimeStatsTmpDir());
    sink.getConf().setRuntimeStatsTmpDir(null);
  }

  /** Hive has shown the counts before the plan got its added operators. */
  public static void show(Operator<?> operator, Map<String, Long> countsById) {
    Long rows = countsById.get(operator.getOperatorId());
    if (rows != null && operator.getStatistics() != null) {
      operator.getStatistics().setRunTimeNumRows(rows);
    }
  }
}
