package io.unskew.balance;

/** What one task reads: some neighbouring lanes, from a range of each input's source tasks. */
public final class TaskAssignment {
  public final int firstLane;
  public final int lanes;

  /** For each input, the first source task and the one after the last. */
  public final int[] from;

  public final int[] to;

  public TaskAssignment(int firstLane, int lanes, int[] from, int[] to) {
    this.firstLane = firstLane;
    this.lanes = lanes;
    this.from = from;
    this.to = to;
  }

  public static TaskAssignment whole(int firstLane, int lanes, int[] sourceTasks) {
    return new TaskAssignment(firstLane, lanes, new int[sourceTasks.length], sourceTasks);
  }
}
