package io.unskew.remedy;

import io.unskew.decision.HotKey;
import io.unskew.decision.Loads;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** What a remedy would do to a join. */
public interface Proposal {
  /** The keys that it reroutes. */
  List<HotKey> keys();

  Loads loads();

  /** Whether rows could be doubled if Tez merged two of the join's reducers into one task. */
  boolean needsReducersApart();

  /** The work of the whole join, in units of one shuffled row. */
  double cost();

  /**
   * Builds and rehearses the change, leaving the plan as it is. The step that it returns attaches
   * the change, and must not be able to fail half-way.
   */
  Runnable prepare() throws HiveException, IOException;
}
