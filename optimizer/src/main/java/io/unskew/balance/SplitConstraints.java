package io.unskew.balance;

import io.unskew.verdict.Refusal;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;

/**
 * What may be done to one shuffle while its job runs. A bean, which travels to the application
 * master.
 */
@SuppressWarnings("serial") // With no fixed id, another build of Unskew refuses to read it.
public final class SplitConstraints implements Serializable {
  public static final int ANY_NUMBER = Integer.MAX_VALUE;

  /** The partitions of Hive's plan. */
  public int partitions = 1;

  /** Each is sent as so many lanes, so that a hot key can be cut without its neighbours. */
  public int lanes = 1;

  /**
   * Less than {@link #partitions} where Tez would merge them, until each task has {@link
   * #bytesOfATask}.
   */
  public int fewestTasks = 1;

  public long bytesOfATask = 1;

  /** The inputs that may not be cut, each with the reason. */
  public final HashMap<Integer, Refusal> wholeInputs = new HashMap<>();

  /** The inputs that may be copied only if all their tasks have saved their rows. */
  public final HashSet<Integer> savedInputs = new HashSet<>();

  public PartitionsOfATask partitionLimit = PartitionsOfATask.NONE_WRITTEN;

  /**
   * A compressed file holds a key's dimension row once, so each part of a lane stores those of its
   * other keys again. This is how much of them a part may repeat, however small the dimension.
   */
  public double mostRepeatedBytes = Double.POSITIVE_INFINITY;

  /** Whether a key's rows come out once for each combination. */
  public boolean multiplies;

  public long minRows;
  public long maxCopies = Long.MAX_VALUE;
  public int mostTasks = ANY_NUMBER;

  /** Whether a dominant key may make the fair share smaller than that of Hive's tasks. */
  public boolean mayAddReducers;

  /** Above 0 where each part becomes files of its own. */
  public double leastPartRows;

  /** Whether the server puts files together by the decision, and so must never read a false one. */
  public boolean keepsHivesFiles;

  /**
   * Above 0 where each task writes a file: tasks are added only while they average so many rows.
   */
  public double rowsOfAFile;

  /** Where each key has its own files, a lane that holds two is not cut, since one may be small. */
  public boolean cutsOnlySingleKeys;

  /** How many keys a task may get from several of Hive's tasks; 0 forbids any such merging. */
  public int mostMergedKeys = ANY_NUMBER;

  /** Whether no task ever reads two partitions. */
  public boolean neverMerges() {
    return fewestTasks >= partitions && mostMergedKeys == 0;
  }
}
