package io.unskew.balance;

/** What one task reads: some neighbouring lanes, from a range of each input's source tasks. */
public final class Share {
  public final int firstLane;
  public final int lanes;

  /** For each input, the first source task and the one after the last. */
  public final int[] from;

  public final int[] to;

  public Share(int firstLane, int lanes, int[] from, int[] to) {
    this.firstLane = firstLane;
    this.lanes = lanes;
    this.from = from;
    this.to = to;
  }

  public static Share whole(int firstLane, int lanes, int[] sourceTasks) {
    return new Share(firstLane, lanes, new int[sourceTasks.length], sourceTasks);
  }
}
