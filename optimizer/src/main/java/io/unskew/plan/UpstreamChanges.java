package io.unskew.plan;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.BaseWork;

/**
 * What the plans chosen for a stage's earlier shuffles mean for its later ones. It is noted in
 * advise mode too, where Hive's plan does not show it, so that the advice is what would be done.
 */
public final class UpstreamChanges {
  private final List<Operator<?>> deterministicWindows = new ArrayList<>();
  private final List<BaseWork> copiedVertices = new ArrayList<>();

  /**
   * Hive's own window numbers the rows that tie as they happen to arrive. This one gives the same
   * rows in every attempt.
   */
  public void noteDeterministic(Operator<?> window) {
    deterministicWindows.add(window);
  }

  /** Another vertex runs a copy of this one's operators, so its receivers read a union. */
  public void noteCopied(BaseWork vertex) {
    copiedVertices.add(vertex);
  }

  boolean isDeterministic(Operator<?> window) {
    return deterministicWindows.contains(window);
  }

  boolean isCopied(BaseWork vertex) {
    return copiedVertices.contains(vertex);
  }
}
