package io.unskew.exec;

import java.io.IOException;
import java.io.Serializable;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/**
 * Tells for each reducer of a changed vertex which reducer of Hive's plan would have had its rows.
 */
public interface TaskOrigins extends Serializable {
  /** Empty if the vertex ran with Hive's own reducers after all. */
  Optional<int[]> read(Configuration conf) throws IOException;

  /** For origins that are known before the job. */
  final class Fixed implements TaskOrigins {
    private static final long serialVersionUID = 1L;
    private final int[] origins;

    public Fixed(int[] origins) {
      this.origins = origins;
    }

    @Override
    public Optional<int[]> read(Configuration conf) {
      return Optional.of(origins);
    }
  }
}
