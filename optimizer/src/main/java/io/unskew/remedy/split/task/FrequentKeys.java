package io.unskew.remedy.split.task;

import static java.util.stream.Collectors.toList;

import io.unskew.balance.SourceTaskStats;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.exec.rows.MajorityVote;
import java.io.IOException;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.io.HiveKey;

/**
 * Finds a task's frequent keys by a {@link MajorityVote}. A key's count is exact if it has its
 * bucket to itself.
 */
final class FrequentKeys {
  private final MajorityVote vote;
  private final int[] lanes;
  private final BitSet cannotMatch = new BitSet();
  private final int votesForALook;
  private final KeyFormat.MatchTest matchTest;

  FrequentKeys(int buckets, int votesForALook, KeyFormat.MatchTest matchTest) {
    this.vote = new MajorityVote(buckets, Long.MAX_VALUE);
    this.lanes = new int[buckets];
    this.votesForALook = votesForALook;
    this.matchTest = matchTest;
  }

  void vote(int bucket, int lane, HiveKey key) throws IOException {
    long votes = vote.vote(bucket, key.hashCode());
    if (votes == 1) {
      lanes[bucket] = lane;
      cannotMatch.clear(bucket);
    }
    if (votes == votesForALook && !matchTest.canMatch(key)) {
      cannotMatch.set(bucket);
    }
  }

  /** The most frequent of those that can match. */
  List<SourceTaskStats.Key> top(int most) {
    return IntStream.range(0, lanes.length)
        .filter(bucket -> vote.votes(bucket) > 0 && !cannotMatch.get(bucket))
        .boxed()
        .sorted(Comparator.comparingLong(bucket -> -vote.votes(bucket)))
        .limit(most)
        .map(
            bucket ->
                new SourceTaskStats.Key(vote.leader(bucket), lanes[bucket], vote.votes(bucket)))
        .collect(toList());
  }
}
