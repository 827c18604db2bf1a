package io.unskew.balance;

import io.unskew.verdict.Verdict;
import java.util.List;

/** The diagnosis of one shuffle: how its reducers are loaded, and how many a remedy may use. */
public final class Skew {
  /** With fewer reducers than this, even a perfect spread gains little. */
  private static final int ENOUGH_REDUCERS = 16;

  /** More reducers are given only for a key with this share: an even join keeps its plan. */
  private static final double DOMINANT_SHARE = 0.2;

  /** A key is cut into cells of at most this part of a fair share, so none tips a reducer over. */
  private static final double GRAIN = 0.05;

  private final KeyCensus census;
  private final List<HotKey> keys;
  private final LoadEstimate before;
  private final int reducers;
  private final double load;

  /**
   * Diagnoses a join.
   *
   * @param planned the reducers that Hive would run
   * @param mostReducers how many a remedy may run instead
   */
  public Skew(KeyCensus census, int planned, int mostReducers, AdminLimits limits) {
    this(census, planned, planned, mostReducers, limits);
  }

  /**
   * {@code fewest} is more than {@code planned} where Hive has one reducer only for want of a key.
   */
  public Skew(KeyCensus census, int planned, int fewest, int mostReducers, AdminLimits limits) {
    this.census = census;
    this.keys =
        census.frequentKeys(
            Math.max(planned, Math.min(mostReducers, ENOUGH_REDUCERS)), limits.maxHotKeys);
    this.before = census.asPlanned(planned, keys);
    double hottest = keys.isEmpty() ? 0 : keys.get(0).load();
    this.load = census.rows() + excessOutput(keys);
    this.reducers = reducersFor(hottest, load, fewest, mostReducers, limits.minRows);
  }

  /** More than Hive has planned only if those are few, and one key dominates. */
  static int reducersFor(double hottest, double total, int planned, int most, long minRows) {
    boolean dominant = hottest >= Math.max((double) minRows, DOMINANT_SHARE * total);
    double worthwhile = Math.ceil(total / Math.max(1, minRows));
    return dominant
        ? Math.max(planned, (int) Math.min(worthwhile, Math.min(most, ENOUGH_REDUCERS)))
        : planned;
  }

  /** Of the rows that are left when these keys have gone, on the reducers of a changed join. */
  public Skew without(List<HotKey> gone, AdminLimits limits) {
    return new Skew(census.without(gone), reducers, reducers, limits);
  }

  public boolean isSkewed() {
    return census.isSkewed(reducers)
        || (multiplies() && census.asPlanned(reducers, keys).imbalance() > Verdict.EVEN);
  }

  /**
   * Whether many-to-many keys make more work than a reducer's fair share of the rows that go in.
   */
  public boolean multiplies() {
    return excessOutput(keys) > census.rows() / reducers;
  }

  private static double excessOutput(List<HotKey> keys) {
    return keys.stream().mapToDouble(HotKey::excessOutput).sum();
  }

  /** The rows that go in, and those that come out of many-to-many keys. */
  public double load() {
    return load;
  }

  public KeyCensus census() {
    return census;
  }

  /** The frequent keys, most frequent first. */
  public List<HotKey> keys() {
    return keys;
  }

  /** Whether a key is too large to be placed whole. A smaller one is only warm. */
  public boolean isHot(HotKey key) {
    return key.load() > grain();
  }

  public double fairShare() {
    return load() / reducers;
  }

  double grain() {
    return GRAIN * fairShare();
  }

  public LoadEstimate before() {
    return before;
  }

  /** The reducers that the join gets if it is changed. */
  public int reducers() {
    return reducers;
  }

  public boolean isRelievedBy(LoadEstimate after) {
    return after.fullest() <= Verdict.WORTHWHILE * before.fullest();
  }

  /** The rows of one input that follow the hot keys of the others. */
  public double hotRowsThatMatch(int input) {
    return keys.stream()
        .filter(key -> key.canMatch() && isHot(key))
        .mapToDouble(key -> key.rows(input))
        .sum();
  }
}
