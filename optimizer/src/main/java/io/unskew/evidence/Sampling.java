package io.unskew.evidence;

import io.unskew.plan.Feed;
import io.unskew.plan.JoinInput;
import io.unskew.plan.ShuffleJoin;
import io.unskew.plan.Stage;
import io.unskew.sample.Deadline;
import io.unskew.sample.FeedSampler;
import io.unskew.sample.NoSample;
import io.unskew.sample.Tables;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** A sample of the rows that reach the join: the one source that cannot be stale. */
public final class Sampling implements EvidenceSource {
  private final HiveConf conf;
  private final Partitions partitions;
  private final Access access;
  private final Deadline deadline;
  private final Stage.InputSize inputSize;

  public Sampling(
      HiveConf conf,
      Partitions partitions,
      Access access,
      Deadline deadline,
      Stage.InputSize inputSize) {
    this.inputSize = inputSize;
    this.conf = conf;
    this.partitions = partitions;
    this.access = access;
    this.deadline = deadline;
  }

  @Override
  public KeyProfile refine(KeyProfile known, ShuffleJoin join, JoinInput input)
      throws HiveException, IOException {
    if (access == Access.NONE) {
      return known.citing("no sample, because this user may not run the query");
    }
    int reducers = join.stage().reducers(join.node(), conf, inputSize).most();
    KeyProfile sample = KeyProfile.unknown(0);
    Set<String> gaps = new LinkedHashSet<>();
    for (Feed feed : input.feeds()) {
      try {
        Tables tables = new Tables(feed, conf, partitions);
        sample =
            sample.plus(
                new FeedSampler(join, input, feed, tables, access).sample(reducers, deadline));
      } catch (NoSample gap) {
        gaps.add(gap.reason());
        sample = sample.plus(KeyProfile.unknown(feed.scan().estimatedRows()));
      }
    }
    String why =
        gaps.isEmpty() ? "its rows cannot be traced to a table" : String.join(" and ", gaps);
    if (!sample.isInformed()) {
      return known.citing("no sample, because " + why);
    }
    String source = String.format(Locale.ROOT, "a sample of %,d rows", sample.size());
    return sample
        .replacing(known)
        .citing(gaps.isEmpty() ? source : source + ", in part, because " + why);
  }
}
