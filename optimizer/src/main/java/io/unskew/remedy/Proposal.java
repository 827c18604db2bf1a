package io.unskew.remedy;

import io.unskew.decision.HotKey;
import io.unskew.decision.Loads;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** What a remedy would do to a join. */
public interface Proposal {
  /** The keys that it reroutes. */
  List<HotKey> keys();

  Loads loads();

  /** What it changes beyond the join that a user should hear of. */
  default Optional<String> sideEffect() {
    return Optional.empty();
  }

  /** The work of the whole join, in units of one shuffled row. */
  double cost();

  /**
   * Builds and rehearses the change, leaving the plan as it is. The step that it returns attaches
   * the change, and must not be able to fail half-way.
   */
  Runnable prepare() throws HiveException, IOException;
}
