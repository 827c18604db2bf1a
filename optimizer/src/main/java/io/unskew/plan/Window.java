package io.unskew.plan;

import io.unskew.verdict.Purpose;
import io.unskew.verdict.Refused;

/** Window functions at the receiving end of a shuffle. */
public final class Window extends Consumer {

  Window(Shuffle shuffle) {
    super(shuffle);
  }

  @Override
  public Purpose purpose() {
    return Purpose.WINDOW;
  }

  @Override
  boolean mayBeCutIntoRanges() {
    return true;
  }

  public static Window of(Shuffle shuffle) {
    return (Window) shuffle.consumer();
  }

  /**
   * Refuses a window that is not computed over just the partitions and the order of the shuffle's
   * key.
   */
  public WindowSpec spec() throws Refused {
    return new WindowSpec(shuffle);
  }
}
