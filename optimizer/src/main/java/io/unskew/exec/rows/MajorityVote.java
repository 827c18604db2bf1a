package io.unskew.exec.rows;

/**
 * Boyer and Moore's majority vote among keys' hashes, in each of many cells. A leader's votes are
 * fewer than its rows by at most the other rows in its cell.
 */
public final class MajorityVote {
  private final int[] leaders;
  private final long[] votes;
  private final long mostVotes;

  /** A low {@code mostVotes} lets a key that was frequent once give way soon. */
  public MajorityVote(int cells, long mostVotes) {
    this.leaders = new int[cells];
    this.votes = new long[cells];
    this.mostVotes = mostVotes;
  }

  /**
   * Returns the votes of this hash, which are 0 if another leads its cell or has just lost the
   * lead.
   */
  public long vote(int cell, int hash) {
    if (votes[cell] > 0 && leaders[cell] != hash) {
      votes[cell]--;
      return 0;
    }
    leaders[cell] = hash;
    votes[cell] = Math.min(mostVotes, votes[cell] + 1);
    return votes[cell];
  }

  public int leader(int cell) {
    return leaders[cell];
  }

  public long votes(int cell) {
    return votes[cell];
  }

  public void clear(int cell) {
    votes[cell] = 0;
  }
}
