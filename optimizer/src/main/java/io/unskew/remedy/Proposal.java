package io.unskew.remedy;

import io.unskew.balance.HotKey;
import io.unskew.balance.LoadEstimate;
import io.unskew.rewrite.lower.Edit;
import io.unskew.hive.TezGraph;
import io.unskew.verdict.Caveats;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** What a rule would do to a shuffle. Its edits are made only if it is chosen. */
public final class Proposal {
  /** Makes the edits, with their operators, and leaves the plan as it is. */
  public interface Edits {
    List<Edit> make() throws HiveException, IOException;
  }

  /** Against a row that travels in a block to a hash join. */
  private static final double COST_OF_A_SORTED_ROW = 1.6;

  /** The same, for one that travels in a block and is sorted in its reducer. */
  public static final double COST_OF_A_ROW_IN_KEY_ORDER = 1.15;

  /** The keys that it reroutes. */
  public final List<HotKey> keys;

  public final LoadEstimate loads;

  public final Caveats caveats;
  public final Edits edits;

  /**
   * How many partitions its sinks write; more than there are reducers if it divides them into
   * lanes.
   */
  public final int partitions;

  private final double costOfARow;
  private final double otherCost;

  public Proposal(List<HotKey> keys, LoadEstimate loads, double otherCost, Edits edits) {
    this(keys, loads, Caveats.NONE, edits, loads.reducers(), COST_OF_A_SORTED_ROW, otherCost);
  }

  private Proposal(
      List<HotKey> keys,
      LoadEstimate loads,
      Caveats caveats,
      Edits edits,
      int partitions,
      double costOfARow,
      double otherCost) {
    this.keys = keys;
    this.loads = loads;
    this.caveats = caveats;
    this.edits = edits;
    this.partitions = partitions;
    this.costOfARow = costOfARow;
    this.otherCost = otherCost;
  }

  public Proposal with(Caveats newCaveats) {
    return new Proposal(keys, loads, newCaveats, edits, partitions, costOfARow, otherCost);
  }

  /** With further edits, which divide the partitions into lanes. */
  public Proposal inLanes(Edits more, int lanes) {
    return new Proposal(keys, loads, caveats, andThen(more), lanes, costOfARow, otherCost);
  }

  /** For a remedy that leaves the number of reducers to Hive and Tez. */
  public Proposal inHivesPartitions(RuleContext context) {
    return inLanes(ArrayList::new, TezGraph.partitionsOf(context.shuffle.node().work()));
  }

  public Proposal followedBy(Edits more) {
    return followedBy(more, costOfARow);
  }

  /** With further edits, after which a shuffled row costs so much. */
  public Proposal followedBy(Edits more, double newCostOfARow) {
    return new Proposal(keys, loads, caveats, andThen(more), partitions, newCostOfARow, otherCost);
  }

  private Edits andThen(Edits more) {
    return () -> {
      List<Edit> all = new ArrayList<>(edits.make());
      all.addAll(more.make());
      return all;
    };
  }

  /** The work of the whole shuffle, in units of a row that travels in a block to a hash join. */
  public double cost() {
    return loads.total() * costOfARow + otherCost;
  }
}
