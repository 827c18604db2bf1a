package io.unskew.exec;

/** What a {@link SinkStage} reads and does. The verifier judges a stage by these alone. */
public enum Trait {
  /** Routes a row by all columns of its key, and not only by Hive's hash. */
  READS_KEY,
  /** Routes a row by its bytes. */
  READS_ROW,
  /** What it sends depends on the order of the task's rows. */
  READS_POSITION,
  /** Routes a row by how many with the same key came before it. */
  COUNTS_EQUAL_KEYS,
  /** Tells some reducers about rows that it sends to others, by totals or by neighbours. */
  SUMMARIZES_ROWS,

  /** Sends the rows of one key, which Hive would bring together, to several reducers. */
  DIVIDES_KEYS,
  /**
   * Of two rows for one of Hive's reducers, the one with the lower key never goes to a later
   * reducer.
   */
  KEEPS_ORDER,
  /** Sends one row to several reducers. */
  COPIES_ROWS,
  /** Marks each copy as such, for a finisher. */
  MARKS_COPIES,
  /** Gives all keys another hash. */
  REHASHES,
  /** Drops rows that cannot be among the first of their window partition. */
  DROPS_ROWS,
  /** Hands rows to a copy of the consumer in its own task. */
  DIVERTS_ROWS,
  /** Shuffles the first row of each diverted key after all. */
  SENDS_WITNESSES,
  /** Also sends rows to all tasks of another vertex. */
  BROADCASTS_ROWS,

  /** Every attempt sends the first attempt's rows of the keys that a later stage copies. */
  REPLAYS_COPIES,
  /** Every attempt sends the first attempt's rows. */
  REPLAYS_ALL,
  /** Its descriptor, and so the plan, holds values of the table. */
  HOLDS_VALUES,
  /** Its records are blocks of rows, which only Unskew's operators can read. */
  PACKS_ROWS
}
