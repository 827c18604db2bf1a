package io.unskew.bench;

/** What a workload must reach. NaN stands for no target. */
record Goal(double imbalance, double taskTimeOverStock, double speedUp, double taskTimeOverHand) {
  static final Goal WATCHED_JOIN = new Goal(1.3, 1.05, 5, Double.NaN);
  static final Goal WATCHED_WRITE = new Goal(1.3, Double.NaN, 4, Double.NaN);
  static final Goal STITCHED_WRITE = new Goal(1.3, 1, 4, Double.NaN);
  static final Goal ORDERED_WRITE = new Goal(1.3, Double.NaN, 6, Double.NaN);
  static final Goal EVEN_WRITE = new Goal(1.3, Double.NaN, Double.NaN, Double.NaN);
  static final Goal LATEST_ROW = new Goal(1.2, 0.5, 5, Double.NaN);
  static final Goal OTHER_STEP = new Goal(1.2, 1.1, 5, 1);
}
