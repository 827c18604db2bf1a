package io.unskew.plan;

import static java.util.stream.Collectors.toList;

import io.unskew.hive.Wiring;
import io.unskew.verdict.Purpose;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;

/**
 * The columns of a reducer's file that may get a dictionary and differ among the rows of one key,
 * with the way of their values from a table.
 */
public final class EncodedColumns {
  public final DictionaryFormat format;

  /** It goes on past the shuffle to the file, and its key is the shuffle's. */
  public final Feed feed;

  public final List<Integer> slots;

  private EncodedColumns(DictionaryFormat format, Feed feed, Purpose purpose) {
    this.format = format;
    this.feed = feed;
    Set<Integer> together = new HashSet<>(feed.keySlots());
    if (purpose != Purpose.WINDOW) {
      // An earlier shuffle's keys arrive one after another, and only a window's ranges mix them.
      together.addAll(feed.earlierPartitionSlots());
    }
    for (Step step : feed.steps()) {
      if (together.containsAll(step.reads())) {
        together.addAll(step.fills());
      }
    }
    this.slots =
        feed.presentSlots().stream()
            .filter(slot -> format.encodes(feed.slotTypes().get(slot)) && !together.contains(slot))
            .collect(toList());
  }

  /** For each file sink of the consumer, and each table that feeds this input. */
  static List<EncodedColumns> of(Stage stage, PlanNode consumer, int input, Purpose purpose) {
    List<EncodedColumns> all = new ArrayList<>();
    for (Operator<?> operator : Wiring.below(consumer.operator())) {
      if (operator.getConf() instanceof FileSinkDesc) {
        DictionaryFormat.of((FileSinkDesc) operator.getConf())
            .ifPresent(
                format ->
                    new FeedTracer(stage)
                        .tracePast(consumer, input, consumer.at(Wiring.parentOf(operator)))
                        .forEach(feed -> all.add(new EncodedColumns(format, feed, purpose))));
      }
    }
    all.removeIf(columns -> columns.slots.isEmpty());
    return all;
  }
}
