package io.unskew.hive;

import static java.util.Collections.singletonList;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.tez.TezTask;
import org.apache.hadoop.hive.ql.exec.vector.VectorizationContext;
import org.apache.hadoop.hive.ql.exec.vector.VectorizationContextRegion;
import org.apache.hadoop.hive.ql.exec.vector.VectorizationOperator;
import org.apache.hadoop.hive.ql.exec.vector.mapjoin.VectorMapJoinCommonOperator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.optimizer.physical.PhysicalContext;
import org.apache.hadoop.hive.ql.optimizer.physical.Vectorizer;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.TezWork;

/** Has Hive's own vectorizer work on a reducer. */
public final class Vectors {
  private Vectors() {}

  /** Returns whether it was vectorized. Its operators must be in row mode. */
  public static boolean vectorize(ReduceWork reducer, HiveConf conf)
      throws HiveException, IOException {
    TezWork dag = new TezWork("scratch");
    dag.add(reducer);
    TezTask task = new TezTask();
    task.setWork(dag);
    reducer.setVectorMode(false);
    new Vectorizer()
        .resolve(
            new PhysicalContext(
                new HiveConf(conf),
                null,
                new Context(conf),
                new ArrayList<>(singletonList(task)),
                null));
    return reducer.getVectorMode();
  }

  /**
   * Hive's other vectorized map joins take each row out of its batch, and may change a text on the
   * way.
   */
  public static boolean keepsRowsInBatches(Operator<?> vectorized) {
    return !(vectorized.getConf() instanceof MapJoinDesc)
        || vectorized instanceof VectorMapJoinCommonOperator;
  }

  /** Where in its batches a vectorized operator has each column that it emits. */
  public static Map<String, Integer> placesOfColumns(Operator<?> vectorized) {
    VectorizationContext context =
        vectorized instanceof VectorizationContextRegion
            ? ((VectorizationContextRegion) vectorized).getOutputVectorizationContext()
            : ((VectorizationOperator) vectorized).getInputVectorizationContext();
    return context.getProjectionColumnMap();
  }
}
