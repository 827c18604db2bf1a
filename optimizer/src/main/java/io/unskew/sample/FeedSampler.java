package io.unskew.sample;

import io.unskew.evidence.Access;
import io.unskew.evidence.KeyEncoder;
import io.unskew.evidence.KeyProfile;
import io.unskew.evidence.Pipeline;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.Feed;
import io.unskew.plan.JoinInput;
import io.unskew.plan.ShuffleJoin;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * Samples the keys that one feed brings to a join: up to 256 runs of rows from up to 64 files.
 *
 * <p>It aims at 256 keys for each reducer, and at least 65,536. A reducer with twice its share then
 * stands eleven standard errors above the others, and the keys take at most 2 MB.
 */
public final class FeedSampler {
  public static final int RUNS = 256;
  private static final int SHORTEST_RUN = 256;
  private static final int LONGEST_RUN = 1024;

  /** Behind a selective filter the runs grow, up to so many rows in all. */
  private static final int MOST_FILTERED_ROWS = 1 << 20;

  /** A seek costs more than a run. So an input with under this share has fewer, longer runs. */
  private static final double MINOR_SHARE = 0.1;

  private static final int FEWEST_RUNS = 64;

  /** Enough if the runs are alike: a stretch between two is a quarter of a reducer's share. */
  private static final int RUNS_PER_REDUCER = 4;

  private final ShuffleJoin join;
  private final JoinInput input;
  private final Feed feed;
  private final Tables tables;
  private final Access access;
  private final int mostRuns;

  private volatile @Nullable KeyRuns underway;
  private volatile @Nullable KeyProfile finished;
  private volatile @Nullable NoSample gap;

  public FeedSampler(ShuffleJoin join, JoinInput input, Feed feed, Tables tables, Access access) {
    this.join = join;
    this.input = input;
    this.feed = feed;
    this.tables = tables;
    this.access = access;
    double rows = join.inputs().stream().mapToDouble(JoinInput::estimatedRows).sum();
    this.mostRuns = input.estimatedRows() < MINOR_SHARE * rows ? FEWEST_RUNS : RUNS;
  }

  public static int rows(int reducers) {
    return RUNS * Math.max(SHORTEST_RUN, Math.min(LONGEST_RUN, reducers));
  }

  /** If these runs differ from each other, the table is read again in all {@link #RUNS}. */
  public static int firstRuns(int reducers) {
    return Math.max(FEWEST_RUNS, RUNS_PER_REDUCER * Math.min(reducers, RUNS / RUNS_PER_REDUCER));
  }

  /** Returns what it has when the deadline passes. */
  public KeyProfile sample(int reducers, Deadline deadline) throws HiveException, IOException {
    int rows = rows(reducers);
    int runs = Math.min(mostRuns, firstRuns(reducers));
    KeyEncoder encoder = new KeyEncoder(join, input, feed, tables.conf);
    String question = describe(runs, rows);
    deadline.run(
        Duration.ZERO,
        stopped -> {
          try {
            read(question, encoder, runs, rows, stopped);
          } catch (NoSample reason) {
            gap = stopped.getAsBoolean() ? null : reason;
          }
        });
    KeyProfile whole = finished;
    KeyRuns part = underway;
    if (whole != null) {
      return whole;
    }
    NoSample refusal = gap;
    // The files that were read before one was refused are no fair sample.
    if (refusal != null) {
      throw refusal;
    }
    if (part == null || part.rowsRead() == 0) {
      throw NoSample.late();
    }
    return part.profile();
  }

  /** All that the sample depends on, but for the files. */
  private String describe(int runs, int rows) throws IOException {
    StringJoiner text = new StringJoiner("\n");
    text.add(UserGroupInformation.getCurrentUser().getUserName());
    text.add(SessionState.getUserFromAuthenticator() + " " + access);
    text.add(runs + " " + mostRuns + " " + rows);
    text.add(tables.conf.get("hive.local.time.zone"));
    text.add(Arrays.toString(join.desc().getNullSafes()));
    text.add(HiveCompat.hashingOf(input.sinks().get(0).operator()));
    feed.withLookups().forEach(each -> text.add(each.toString()));
    return text.toString();
  }

  private void read(
      String question, KeyEncoder encoder, int runs, int rows, BooleanSupplier stopped)
      throws HiveException, IOException {
    List<Picked<DataFile>> files = tables.pickFiles(feed.scan(), stopped);
    if (files.isEmpty()) {
      throw new NoSample("it has no files yet");
    }
    Map<Feed, List<Picked<DataFile>>> allFiles = new LinkedHashMap<>();
    for (Feed each : feed.withLookups()) {
      // A lookup whose table cannot be read is left out.
      if (tables.canRead(each.scan())) {
        allFiles.put(each, each.equals(feed) ? files : tables.pickFiles(each.scan(), stopped));
      }
    }
    String cacheKey = SampleCache.keyOf(question, allFiles.values());
    finished = SampleCache.get(cacheKey);
    if (finished != null) {
      return;
    }
    Pipeline pipeline = compile(new LookupTables(tables, allFiles, access, stopped));
    KeyRuns first = new KeyRuns(feed, pipeline, tables, stopped, encoder, files);
    underway = first;
    first.readAll(runs, lengthOfEach(runs, rows));
    KeyProfile profile = first.profile();
    finished = profile;
    boolean keptFew = first.keysKept() < first.rowsRead() / 4;
    if (first.skippedRows() && (keptFew || (runs < mostRuns && profile.isClustered()))) {
      long wanted = keptFew ? rows * first.rowsRead() / Math.max(1, first.keysKept()) : rows;
      KeyRuns second = new KeyRuns(feed, pipeline, tables, stopped, encoder, files);
      second.readAll(mostRuns, lengthOfEach(mostRuns, (int) Math.min(MOST_FILTERED_ROWS, wanted)));
      profile = second.profile();
      finished = profile;
    }
    SampleCache.put(cacheKey, profile);
  }

  private static int lengthOfEach(int runs, int rows) {
    return (rows + runs - 1) / runs;
  }

  private Pipeline compile(LookupTables lookups) throws HiveException, IOException {
    Pipeline pipeline = new Pipeline(feed, feed.readableSlots(), feed.keySlots(), lookups);
    if (!pipeline.knows(feed.keySlots())) {
      throw new NoSample(
          "its key comes from a user's function, rand(), an aggregate or a large table joined earlier");
    }
    if (!access.allows(pipeline.keepsExtraRows())) {
      throw new NoSample("a filter that may hide rows from this user cannot be evaluated");
    }
    return pipeline;
  }
}
