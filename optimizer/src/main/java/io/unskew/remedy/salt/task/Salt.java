package io.unskew.remedy.salt.task;

import io.unskew.balance.Hashes;
import io.unskew.balance.Route;
import io.unskew.exec.Trait;
import io.unskew.exec.rows.KeyTable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hive.common.util.Murmur3;

/**
 * How a task chooses among a hot key's reducers.
 *
 * <p>When a task runs again, some reducers keep the first attempt's rows and others fetch the
 * second's. Unless both attempts send each row the same way, rows are lost and doubled.
 */
public enum Salt {
  /** Takes turns. Safe when the task meets the key's rows in the same order every time. */
  TURNS("in turns", Trait.READS_POSITION),
  /** Safe when turns are. It is less even, but neighbouring rows stay together, and compress. */
  LONG_TURNS("in long turns, which keep the table small", Trait.READS_POSITION),

  /** Takes turns for each exact key. Safe when the rows hold nothing but the key. */
  TURNS_PER_KEY("in turns, since the rows are identical", Trait.COUNTS_EQUAL_KEYS),
  /** Safe when the task produces the same rows every time, in any order. */
  ROW_HASH("by a hash of the row", Trait.READS_ROW),
  /** Always as safe as Hive's own shuffle, but only as even as the tasks are many. */
  TASK("by task");

  private final String description;

  @SuppressWarnings("ImmutableEnumChecker") // It is never changed.
  private final List<Trait> reads;

  Salt(String description, Trait... reads) {
    this.description = description;
    this.reads = Collections.unmodifiableList(Arrays.asList(reads));
  }

  public List<Trait> reads() {
    return reads;
  }

  public String description() {
    return description;
  }

  /** One key's salt in one task. */
  public interface Chooser {
    /** A number below the route's {@code choices()}. */
    int choose(HiveKey key, BytesWritable value);
  }

  public Chooser chooser(Route route, int taskIndex) {
    int choices = route.choices();
    int first = (int) ((taskIndex + Integer.toUnsignedLong(Hashes.mix(route.hash))) % choices);
    if (choices == 1 || this == TASK) {
      return (key, value) -> first;
    }
    if (this == LONG_TURNS) {
      return new LongTurns(route, taskIndex);
    }
    if (this == ROW_HASH) {
      // Adding the task keeps rows that are identical apart, as long as they come from many tasks.
      return (key, value) -> {
        int hash = Murmur3.hash32(value.getBytes(), value.getLength(), 0);
        return ((hash >>> 1) % choices + first) % choices;
      };
    }
    return this == TURNS ? new Turns(first, choices) : new TurnsPerKey(first, choices);
  }

  /** Runs grow with the rows seen, which keeps the sort buffer local and the error under 2%. */
  private static final class Turns implements Chooser {
    private static final int LONGEST_RUN = 1024;
    private static final int ROUNDS_PER_DOUBLING = 64;

    private final int choices;
    private int choice;
    private int run = 1;
    private int leftInRun = 1;
    private int runsUntilDoubling;

    Turns(int first, int choices) {
      this.choice = first;
      this.choices = choices;
      this.runsUntilDoubling = 2 * ROUNDS_PER_DOUBLING * choices;
    }

    @Override
    public int choose(HiveKey key, BytesWritable value) {
      if (leftInRun == 0) {
        choice = choice + 1 == choices ? 0 : choice + 1;
        if (run < LONGEST_RUN && --runsUntilDoubling == 0) {
          run *= 2;
          runsUntilDoubling = ROUNDS_PER_DOUBLING * choices;
        }
        leftInRun = run;
      }
      leftInRun--;
      return choice;
    }
  }

  /** A task may not get round to all choices, so the tasks start far apart. */
  private static final class LongTurns implements Chooser {
    private static final double GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

    private final int choices;
    private final int run;
    private long position;

    LongTurns(Route route, int taskIndex) {
      choices = route.choices();
      run = route.rowsOfALongTurn();
      long first = (long) (taskIndex * GOLDEN_RATIO % 1 * choices);
      position = first * run;
    }

    @Override
    public int choose(HiveKey key, BytesWritable value) {
      return (int) (position++ / run % choices);
    }
  }

  /** Two keys may share a hash, and one counter for both would depend on their order. */
  private static final class TurnsPerKey implements Chooser {
    private final KeyTable<Turns> turns = new KeyTable<>();
    private final int first;
    private final int choices;

    TurnsPerKey(int first, int choices) {
      this.first = first;
      this.choices = choices;
    }

    @Override
    public int choose(HiveKey key, BytesWritable value) {
      Turns ofKey = turns.get(key.getBytes(), key.getDistKeyLength());
      if (ofKey == null) {
        ofKey = new Turns(first, choices);
        turns.put(Arrays.copyOf(key.getBytes(), key.getDistKeyLength()), ofKey);
      }
      return ofKey.choose(key, value);
    }
  }
}
