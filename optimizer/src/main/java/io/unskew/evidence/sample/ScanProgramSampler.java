package io.unskew.evidence.sample;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.KeyProfile;
import io.unskew.balance.Trust;
import io.unskew.evidence.Access;
import io.unskew.evidence.KeyEncoder;
import io.unskew.evidence.Pipeline;
import io.unskew.evidence.WholeKeys;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.verdict.Gap;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * Samples the keys that one scan program brings to a join: up to 256 runs of rows from up to 64
 * files.
 *
 * <p>It aims at 256 keys for each reducer, and at least 65,536. A reducer with twice its share then
 * stands eleven standard errors above the others. A {@link TableSampler} does the reading.
 */
public final class ScanProgramSampler {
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

  /** Keys beyond this multiple of the rows aimed at are thinned out. */
  private static final int MOST_KEYS_PER_ROW = 2;

  /** The bytes of keys that cannot match, which {@link KeyEncoder} keeps. */
  private static final long UNMATCHABLE_BYTES = 1 << 20;

  final ScanProgram program;
  private final Access access;
  private final int mostRuns;
  private final int rowsAimedAt;
  private final KeyEncoder encoder;
  private final String question;
  private final boolean prunedAtRunTime;

  // These belong to the reading thread.
  private int runs;
  private int rows;
  private String cacheKey = "";
  private @Nullable Pipeline pipeline;

  private volatile boolean cutShort;
  private volatile boolean leavesOutAStep;
  private volatile @Nullable KeyRuns underway;
  private volatile @Nullable KeyProfile finished;
  private volatile @Nullable Throwable failure;

  public ScanProgramSampler(
      Shuffle shuffle,
      ShuffleInput input,
      ScanProgram program,
      int reducers,
      Tables tables,
      Access access)
      throws HiveException, IOException {
    this.program = program;
    this.access = access;
    this.prunedAtRunTime = program.scan().isPrunedAtRunTime();
    double joinRows = shuffle.inputs().stream().mapToDouble(ShuffleInput::estimatedRows).sum();
    this.mostRuns = input.estimatedRows() < MINOR_SHARE * joinRows ? FEWEST_RUNS : RUNS;
    // A window's ranges are only as even as the runs are many.
    this.runs =
        program.orderedKeySlots().isEmpty() ? Math.min(mostRuns, firstRuns(reducers)) : RUNS;
    this.rows = rows(reducers);
    this.rowsAimedAt = rows;
    this.encoder = new KeyEncoder(shuffle, input, program, tables.conf);
    this.question = describe(shuffle, input, tables);
    for (ScanProgram each : program.withLookups()) {
      tables.add(each.scan());
    }
  }

  public static int rows(int reducers) {
    return RUNS * Math.max(SHORTEST_RUN, Math.min(LONGEST_RUN, reducers));
  }

  /** If these runs differ from each other, the table is read again in all {@link #RUNS}. */
  public static int firstRuns(int reducers) {
    return Math.max(FEWEST_RUNS, RUNS_PER_REDUCER * Math.min(reducers, RUNS / RUNS_PER_REDUCER));
  }

  /** The sample, or what there was of it when the deadline passed. */
  public KeyProfile result() throws HiveException, NoSample {
    KeyProfile whole = finished;
    Throwable cause = failure;
    if (whole != null) {
      return whole.trustedAtMost(
          prunedAtRunTime ? Trust.GUESS : cutShort ? Trust.PARTIAL : Trust.FULL);
    }
    if (cause instanceof NoSample) {
      throw (NoSample) cause;
    }
    for (Throwable each = cause; each != null; each = each.getCause()) {
      if (each instanceof AccessControlException) {
        throw new NoSample(Refusal.NOT_AUTHORIZED);
      }
    }
    throw new HiveException(cause);
  }

  boolean wasCutShort() {
    return cutShort;
  }

  /** Ends the wait: what has been read by now is the sample. */
  synchronized void settle(NoSample ifEmpty) {
    KeyRuns part = underway;
    if (finished == null && failure == null && part != null && part.rowsRead() > 0) {
      finished = profileOf(part);
    }
    cutShort |= wantsRows();
    fail(ifEmpty);
  }

  /** The first cause counts, and the files that were read before it are no fair sample. */
  synchronized void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  boolean wantsRows() {
    return runs > 0 && failure == null;
  }

  int runs() {
    return runs;
  }

  int runLength(int runsRead) {
    return (rows + runsRead - 1) / runsRead;
  }

  /** For the keys of two passes, and for what finds them. */
  long mostHeapBytes() {
    return 2L * Long.BYTES * MOST_KEYS_PER_ROW * rowsAimedAt
        + UNMATCHABLE_BYTES
        + (program.orderedKeySlots().isEmpty() ? 0 : WholeKeys.MOST_BYTES)
        + program.withLookups().stream().mapToLong(Pipeline::heapBytes).sum();
  }

  /** Lets go of all but the sample, and returns the heap that this takes. */
  long retire() {
    pipeline = null;
    underway = null;
    KeyProfile whole = finished;
    return whole == null ? 0 : whole.heapBytes();
  }

  /** All that the sample depends on, but for the files. */
  private String describe(Shuffle shuffle, ShuffleInput input, Tables tables) throws IOException {
    StringJoiner text = new StringJoiner("\n");
    text.add(UserGroupInformation.getCurrentUser().getUserName());
    text.add(SessionState.getUserFromAuthenticator() + " " + access);
    text.add(runs + " " + mostRuns + " " + rows);
    text.add(tables.conf.get("hive.local.time.zone"));
    text.add(
        IntStream.range(0, program.keySlots().size())
            .filter(shuffle.consumer()::groupsNulls)
            .boxed()
            .collect(toList())
            .toString());
    text.add(HiveCompat.hashingOf(input.sinks().get(0).operator()));
    program.withLookups().forEach(each -> text.add(each.toString()));
    return text.toString();
  }

  void lookInCache(List<WeightedDraw<SampledFile>> files, LookupTables lookups)
      throws HiveException, IOException {
    List<List<WeightedDraw<SampledFile>>> allFiles = new ArrayList<>();
    allFiles.add(files);
    for (ScanProgram lookup : program.lookupsThatMatter()) {
      allFiles.add(lookups.filesOrNone(lookup.scan()));
    }
    cacheKey = SampleCache.keyOf(question, allFiles);
    KeyProfile cached = SampleCache.get(cacheKey);
    if (cached != null) {
      finished = cached;
      runs = 0;
    }
  }

  void compile(LookupTables lookups) throws HiveException, IOException {
    Set<Integer> wanted = new TreeSet<>(program.keySlots());
    wanted.addAll(program.orderedKeySlots());
    Pipeline compiled = new Pipeline(program, program.readableSlots(), wanted, lookups);
    Optional<Gap> obstacle = compiled.obstacleTo(program.keySlots());
    if (obstacle.isPresent()) {
      throw new NoSample(obstacle.get());
    }
    if (!access.allows(compiled.keepsExtraRows())) {
      throw new NoSample(Refusal.HIDDEN_ROWS);
    }
    if (!program.orderedKeySlots().isEmpty() && !compiled.obstacleTo(wanted).isPresent()) {
      encoder.keepWholeKeys();
    }
    pipeline = compiled;
    leavesOutAStep = compiled.keepsExtraRows();
  }

  /** Adds the columns that it needs to {@code columns}. */
  KeyRuns beginPass(List<WeightedDraw<SampledFile>> files, List<ColumnInfo> columns) {
    long mostKeys = (long) MOST_KEYS_PER_ROW * rowsAimedAt;
    KeyRuns pass =
        new KeyRuns(program, requireNonNull(pipeline), encoder, files, columns, mostKeys);
    underway = pass;
    return pass;
  }

  /** After the first pass it may want a second, with more or longer runs. */
  void endPass(int runsRead, boolean mayCache) {
    KeyRuns pass = requireNonNull(underway);
    boolean first = finished == null;
    KeyProfile profile = profileOf(pass);
    finished = profile;
    boolean keptFew = pass.keysKept() < pass.rowsRead() / 4;
    if (first
        && pass.skippedRows()
        && (keptFew || (runsRead < mostRuns && profile.isClustered()))) {
      long wanted = keptFew ? rows * pass.rowsRead() / Math.max(1, pass.keysKept()) : rows;
      rows = (int) Math.min(MOST_FILTERED_ROWS, wanted);
      runs = mostRuns;
    } else {
      runs = 0;
      if (mayCache) {
        SampleCache.put(cacheKey, profile);
      }
    }
  }

  private KeyProfile profileOf(KeyRuns pass) {
    return pass.profile().trustedAtMost(leavesOutAStep ? Trust.GUESS : Trust.FULL);
  }
}
