package io.unskew.hive;

import static java.util.Collections.singletonList;

import java.io.IOException;
import java.util.ArrayList;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.exec.tez.TezTask;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.optimizer.physical.PhysicalContext;
import org.apache.hadoop.hive.ql.optimizer.physical.Vectorizer;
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
}
