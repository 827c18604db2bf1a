package io.unskew.it.faults;

import io.unskew.exec.blocksort.RowPacker;
import io.unskew.hive.Wiring;
import io.unskew.remedy.salt.task.RoutingStage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.CompilationOpContext;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.exec.tez.TezTask;
import org.apache.hadoop.hive.ql.exec.vector.VectorizationOperator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.plan.DependencyCollectionWork;
import org.apache.hadoop.hive.ql.plan.ForwardDesc;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.TezWork;
import org.apache.hadoop.hive.ql.plan.api.OperatorType;
import org.apache.hadoop.hive.ql.plan.api.StageType;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;

/**
 * Makes a rerun of a reducer hand its rows to the salt in reverse. On a cluster that order depends
 * on which shuffle fetch ends first; in one JVM it would always be the same. It leaves vectorized
 * operators as they are.
 */
public final class ReorderingHook extends AbstractSemanticAnalyzerHook {
  @Override
  public void postAnalyze(HiveSemanticAnalyzerHookContext context, List<Task<?>> rootTasks) {
    for (TezTask dag : Utilities.getTezTasks(rootTasks)) {
      Reorder step = new Reorder(dag.getWork());
      if (dag.getParentTasks() == null) {
        step.execute();
      } else {
        // Behind the probe, which must not see the extra operator.
        dag.getParentTasks().get(0).addDependentTask(step);
        step.addDependentTask(dag);
      }
    }
  }

  private static final class Reorder extends Task<DependencyCollectionWork> {
    private static final long serialVersionUID = 1L;
    private final transient TezWork dag;

    Reorder(TezWork dag) {
      this.dag = dag;
      setId("Stage-Reorder");
      setWork(new DependencyCollectionWork());
    }

    @Override
    public int execute() {
      dag.getAllWork().stream()
          .filter(vertex -> !(vertex instanceof MapWork))
          .flatMap(vertex -> vertex.getAllOperators().stream())
          .filter(operator -> operator.getConf() instanceof RoutingStage)
          .<Operator<?>>map(
              salt ->
                  Wiring.parentOf(salt).getConf() instanceof RowPacker
                      ? Wiring.parentOf(salt)
                      : salt)
          .filter(tap -> !(Wiring.parentOf(tap) instanceof VectorizationOperator))
          .forEach(tap -> Wiring.insertAbove(tap, new Reverser(tap.getCompilationOpContext())));
      return 0;
    }

    @Override
    public StageType getType() {
      return StageType.DEPENDENCY_COLLECTION;
    }

    @Override
    public String getName() {
      return "REORDER";
    }
  }

  /** For row mode only. */
  public static final class Reverser extends Operator<ForwardDesc> {
    private static final long serialVersionUID = 1L;
    private final transient List<Object> rows = new ArrayList<>();

    Reverser() {}

    Reverser(CompilationOpContext context) {
      super(context);
      setConf(new ForwardDesc());
    }

    @Override
    protected void initializeOp(Configuration task) throws HiveException {
      super.initializeOp(task);
      outputObjInspector = ObjectInspectorUtils.getStandardObjectInspector(inputObjInspectors[0]);
    }

    @Override
    public void process(Object row, int tag) {
      rows.add(ObjectInspectorUtils.copyToStandardObject(row, inputObjInspectors[0]));
    }

    @Override
    protected void closeOp(boolean abort) throws HiveException {
      if (!getConfiguration().get("mapred.task.id").endsWith("_0")) {
        Collections.reverse(rows);
      }
      for (Object row : rows) {
        forward(row, outputObjInspector);
      }
    }

    @Override
    public String getName() {
      return "REVERSE";
    }

    @Override
    public OperatorType getType() {
      return OperatorType.FORWARD;
    }
  }
}
