package io.unskew.evidence;

import io.unskew.balance.KeyProfile;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import java.io.IOException;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** One way to learn about a shuffle's keys. Whatever it says can cost time, but never a row. */
public interface EvidenceSource {
  /** Returns what is known of an input's keys, given what cheaper sources have found. */
  KeyProfile refine(KeyProfile known, Shuffle shuffle, ShuffleInput input)
      throws HiveException, IOException;
}
