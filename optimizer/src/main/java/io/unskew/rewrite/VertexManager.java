package io.unskew.rewrite;

import io.unskew.balance.SplitConstraints;
import io.unskew.exec.AddedOperator;
import io.unskew.exec.TaskOrigins;
import java.io.IOException;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.tez.dag.api.VertexManagerPluginDescriptor;

/**
 * Decides in the application master how many reducers run, and which source tasks each one reads.
 */
public interface VertexManager {
  /** All that it may do. */
  SplitConstraints constraints();

  VertexManagerPluginDescriptor descriptor() throws IOException;

  TaskOrigins origins();

  /**
   * For a sink of dynamic partitions, the operator before it that raises its limit if the manager
   * merges tasks.
   */
  AddedOperator<?> allowanceFor(Operator<?> fileSink);
}
