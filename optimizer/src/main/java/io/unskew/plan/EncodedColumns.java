package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.Wiring;
import io.unskew.verdict.Purpose;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * The columns of a reducer's ORC or Parquet file that differ among the rows of one key, with the
 * way of their values from a table.
 */
public final class EncodedColumns {
  public final DictionaryFormat format;

  /** It goes on past the shuffle to the file, and its key is the shuffle's. */
  public final Feed feed;

  public final List<Integer> slots;

  /** The key of an earlier shuffle, whose equal values arrive one after another. */
  public final List<Integer> arrivalSlots;

  private EncodedColumns(DictionaryFormat format, Feed feed, Purpose purpose) {
    this.format = format;
    this.feed = feed;
    // A window's ranges mix the rows that arrive together.
    this.arrivalSlots = purpose == Purpose.WINDOW ? emptyList() : feed.earlierPartitionSlots();
    Set<Integer> ofTheKey = new HashSet<>(feed.keySlots());
    for (Step step : feed.steps()) {
      if (ofTheKey.containsAll(step.reads())) {
        ofTheKey.addAll(step.fills());
      }
    }
    this.slots =
        feed.presentSlots().stream().filter(slot -> !ofTheKey.contains(slot)).collect(toList());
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

  public boolean mayHaveADictionary(Configuration conf) {
    return slots.stream().map(this::typeOf).anyMatch(format.under(conf)::encodes);
  }

  public TypeInfo typeOf(int slot) {
    return feed.slotTypes().get(slot);
  }

  public boolean isText(int slot) {
    return DictionaryFormat.holdsText(typeOf(slot));
  }
}
