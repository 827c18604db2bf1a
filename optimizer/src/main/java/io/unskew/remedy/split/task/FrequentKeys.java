package io.unskew.remedy.split.task;

import static java.util.stream.Collectors.toList;

import io.unskew.balance.SourceTaskStats;
import io.unskew.exec.rows.KeyFormat;
import java.io.IOException;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.io.HiveKey;

/**
 * Finds a task's frequent keys by a majority vote in each of many buckets. A key's count is too low
 * by at most the other rows in its bucket, and exact if it has the bucket to itself.
 */
final class FrequentKeys {
  private final int[] hashes;
  private final int[] lanes;
  private final long[] votes;
  private final BitSet cannotMatch = new BitSet();
  private final int votesForALook;
  private final KeyFormat.MatchTest matchTest;

  FrequentKeys(int buckets, int votesForALook, KeyFormat.MatchTest matchTest) {
    this.votesForALook = votesForALook;
    this.hashes = new int[buckets];
    this.lanes = new int[buckets];
    this.votes = new long[buckets];
    this.matchTest = matchTest;
  }

  void vote(int bucket, int lane, HiveKey key) throws IOException {
    if (votes[bucket] == 0) {
      hashes[bucket] = key.hashCode();
      lanes[bucket] = lane;
      cannotMatch.clear(bucket);
    }
    if (hashes[bucket] != key.hashCode()) {
      votes[bucket]--;
    } else if (++votes[bucket] == votesForALook && !matchTest.canMatch(key)) {
      cannotMatch.set(bucket);
    }
  }

  /** The most frequent of those that can match. */
  List<SourceTaskStats.Key> top(int most) {
    return IntStream.range(0, votes.length)
        .filter(bucket -> votes[bucket] > 0 && !cannotMatch.get(bucket))
        .boxed()
        .sorted(Comparator.comparingLong(bucket -> -votes[bucket]))
        .limit(most)
        .map(bucket -> new SourceTaskStats.Key(hashes[bucket], lanes[bucket], votes[bucket]))
        .collect(toList());
  }
}
