package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.verdict.Purpose;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * The columns of an {@link EncodedTable} that differ among the rows of one key, with the way of
 * their values from a scanned table.
 */
public final class EncodedColumns {
  /** It goes on past the shuffle to the file, and its key is the shuffle's. */
  public final ScanProgram program;

  public final List<Integer> slots;

  /** The key of an earlier shuffle, whose equal values arrive one after another. */
  public final List<Integer> arrivalSlots;

  /** Whether an unknown part of a key's rows is dropped between the shuffle and the file. */
  public final boolean areThinned;

  private EncodedColumns(ScanProgramBuilder traced, int place, Purpose purpose) {
    List<ScanProgramBuilder.Hop> hops = traced.hops;
    // A window's ranges mix the rows that arrive together.
    arrivalSlots =
        place == 0 || purpose == Purpose.WINDOW ? emptyList() : hops.get(place - 1).partitionSlots;
    Set<Integer> present = traced.presentSlots();
    areThinned = traced.isThinnedAfter(hops.get(place));
    // The sample keeps all rows, so a join's other side is read only for its columns.
    traced.keepAllRowsOf(hops.get(place));
    program = traced.build();
    Set<Integer> ofTheKey = new HashSet<>(program.keySlots());
    // What a later shuffle sorts by is in order again, however the rows were dealt out.
    hops.subList(place + 1, hops.size()).forEach(later -> ofTheKey.addAll(later.sortSlots));
    for (Step step : program.steps()) {
      if (ofTheKey.containsAll(step.reads())) {
        ofTheKey.addAll(step.fills());
      }
    }
    slots = present.stream().filter(slot -> !ofTheKey.contains(slot)).collect(toList());
  }

  /** Empty if the rows pass none of the shuffle's sinks, or bring no such column. */
  static Optional<EncodedColumns> of(
      ScanProgramBuilder traced, List<PlanNode> sinks, Purpose purpose) {
    return IntStream.range(0, traced.hops.size())
        .filter(
            place ->
                sinks.stream()
                    .anyMatch(sink -> sink.operator().equals(traced.hops.get(place).sink)))
        .boxed()
        .findFirst()
        .map(place -> new EncodedColumns(traced, place, purpose))
        .filter(columns -> !columns.slots.isEmpty());
  }

  public TypeInfo typeOf(int slot) {
    return program.slotTypes().get(slot);
  }

  public boolean isText(int slot) {
    return DictionaryFormat.holdsText(typeOf(slot));
  }
}
