package io.unskew.rewrite.lower;

import static java.util.Collections.singletonList;

import io.unskew.hive.RowCounts;
import io.unskew.hive.Wiring;
import io.unskew.exec.AddedOperator;
import io.unskew.exec.SinkTap;
import io.unskew.remedy.bypass.task.HotRowBypass;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.Operator;

/**
 * Puts a tap between a sink and its shuffle. A sink's rows pass its taps in the order of these
 * edits.
 */
public final class TapSink implements Edit {
  private final Operator<?> sink;
  private final SinkTap<?> tap;

  public TapSink(Operator<?> sink, SinkTap<?> tap) {
    this.sink = sink;
    this.tap = tap;
  }

  @Override
  public List<AddedOperator<?>> operators() {
    return singletonList(tap);
  }

  @Override
  public void apply() {
    // The topmost tap is the first to wrap the shuffle's collector, and so gets each row last.
    Operator<?> top = sink;
    while (Wiring.parentOf(top) instanceof SinkTap) {
      top = Wiring.parentOf(top);
    }
    Wiring.insertAbove(top, tap);
    if (tap instanceof HotRowBypass) {
      RowCounts.countInPlaceOf(sink, tap);
    }
  }
}
