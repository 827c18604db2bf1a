package io.unskew.evidence;

import io.unskew.plan.JoinInput;
import io.unskew.plan.ShuffleJoin;
import java.io.IOException;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** One way to learn about a join's keys. Whatever it says can cost time, but never a row. */
public interface EvidenceSource {
  /** Returns what is known of an input's keys, given what cheaper sources have found. */
  KeyProfile refine(KeyProfile known, ShuffleJoin join, JoinInput input)
      throws HiveException, IOException;
}
