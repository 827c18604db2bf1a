package io.unskew.evidence;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;

import io.unskew.plan.Feed;
import io.unskew.plan.JoinInput;
import io.unskew.plan.ShuffleJoin;
import io.unskew.plan.Stage;
import io.unskew.sample.Deadline;
import io.unskew.sample.FeedSampler;
import io.unskew.sample.NoSample;
import io.unskew.sample.Samples;
import io.unskew.sample.Tables;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** A sample of the rows that reach the join: the one source that cannot be stale. */
public final class Sampling implements EvidenceSource, AutoCloseable {
  private final HiveConf conf;
  private final Partitions partitions;
  private final Access access;
  private final Samples samples;
  private final Map<ShuffleJoin, Throwable> faults = new HashMap<>();
  private final Map<Feed, FeedSampler> samplers = new HashMap<>();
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
    this.samples = new Samples(access, deadline);
  }

  /** Samples for all these joins at once, so that their order does not decide who gets the time. */
  public void gather(List<ShuffleJoin> joins) throws HiveException, IOException {
    if (access == Access.NONE || joins.isEmpty()) {
      return;
    }
    Tables tables = new Tables(conf, partitions);
    Map<Feed, FeedSampler> fresh = new LinkedHashMap<>();
    for (ShuffleJoin join : joins) {
      try {
        fresh.putAll(samplersFor(join, tables));
      } catch (HiveException | IOException | RuntimeException | LinkageError fault) {
        faults.put(join, fault);
      }
    }
    samples.take(fresh.values(), tables);
    samplers.putAll(fresh);
  }

  private Map<Feed, FeedSampler> samplersFor(ShuffleJoin join, Tables tables)
      throws HiveException, IOException {
    int reducers = join.stage().reducers(join.node(), conf, inputSize).most();
    Map<Feed, FeedSampler> ofJoin = new LinkedHashMap<>();
    for (JoinInput input : join.inputs()) {
      for (Feed feed : input.feeds()) {
        ofJoin.put(feed, new FeedSampler(join, input, feed, reducers, tables, access));
      }
    }
    return ofJoin;
  }

  @Override
  public void close() {
    samplers.clear();
    samples.close();
  }

  @Override
  public KeyProfile refine(KeyProfile known, ShuffleJoin join, JoinInput input)
      throws HiveException, IOException {
    if (access == Access.NONE) {
      return known.citing("no sample, because this user may not run the query");
    }
    if (!faults.containsKey(join) && !samplers.keySet().containsAll(input.feeds())) {
      gather(singletonList(join));
    }
    if (faults.containsKey(join)) {
      throw new HiveException(faults.get(join));
    }
    KeyProfile sample = KeyProfile.unknown(0);
    Set<String> gaps = new LinkedHashSet<>();
    for (Feed feed : input.feeds()) {
      try {
        sample = sample.plus(requireNonNull(samplers.get(feed)).result());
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
