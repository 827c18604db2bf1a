package io.unskew.evidence;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Relation.Origin;
import io.unskew.plan.Lineage;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Step;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A scan program that a hint speaks of, and the slots that the hint's values belong in. */
final class HintFit {
  final ScanProgram program;
  final List<Integer> slots;

  private HintFit(ScanProgram program, List<Integer> slots) {
    this.program = program;
    this.slots = slots;
  }

  /** The scan programs of one input; none if the hint's name means another input more likely. */
  static List<HintFit> in(Shuffle shuffle, ShuffleInput input, Hint hint, List<Relation> meanings) {
    int best =
        shuffle.inputs().stream().mapToInt(each -> rank(each, hint, meanings)).max().orElse(0);
    List<HintFit> fits = new ArrayList<>();
    if (rank(input, hint, meanings) == best) {
      for (ScanProgram program : input.programs()) {
        meanings.stream()
            .map(relation -> slots(program, hint, relation))
            .filter(Optional::isPresent)
            .findFirst()
            .ifPresent(slots -> fits.add(new HintFit(program, slots.get())));
      }
    }
    return fits;
  }

  /** Both sides of a join may read the same table, such as rows and their groups' totals. */
  private static int rank(ShuffleInput input, Hint hint, List<Relation> meanings) {
    int rank = 0;
    for (ScanProgram program : input.programs()) {
      boolean grouped = program.steps().stream().anyMatch(Step.Distinct.class::isInstance);
      for (Relation relation : meanings) {
        if (slots(program, hint, relation).isPresent()) {
          int byAlias = relation.readsByAlias(program.scan()) ? 1 : 0;
          rank = Math.max(rank, 1 + byAlias + (relation.isGrouped() == grouped ? 2 : 0));
        }
      }
    }
    return rank;
  }

  private static Optional<List<Integer>> slots(ScanProgram program, Hint hint, Relation relation) {
    List<Lineage> key = program.keySlots().stream().map(program::lineageOf).collect(toList());
    if (hint.columns.isEmpty()) {
      boolean named =
          relation.reads(program.scan())
              || key.stream()
                  .flatMap(part -> part.columns.stream())
                  .anyMatch(column -> relation.reads(column.scan));
      return named ? Optional.of(emptyList()) : Optional.empty();
    }
    List<Origin> origins = new ArrayList<>();
    hint.columns.forEach(name -> relation.column(name).ifPresent(origins::add));
    if (origins.size() < hint.columns.size()) {
      return Optional.empty();
    }
    List<Integer> scanned = origins.stream().map(each -> scanSlot(program, each)).collect(toList());
    boolean keyFollows =
        key.stream().allMatch(part -> part.opaqueOver.isEmpty())
            && new HashSet<>(scanned).equals(program.scanSlotsOfKey());
    return keyFollows ? Optional.of(scanned) : keySlots(program, key, origins, relation);
  }

  /** -1 unless the column is one of the scanned table's. */
  private static int scanSlot(ScanProgram program, Origin origin) {
    return program.scanSlotsOfKey().stream()
        .filter(slot -> !origin.isComputed)
        .filter(slot -> program.lineageOf(slot).columns.stream().allMatch(origin::includes))
        .findFirst()
        .orElse(-1);
  }

  /** Gives each column the part of the key that is most like it, and of equals the first. */
  private static Optional<List<Integer>> keySlots(
      ScanProgram program, List<Lineage> key, List<Origin> origins, Relation relation) {
    List<Integer> open = IntStream.range(0, key.size()).boxed().collect(toList());
    List<Integer> slots = new ArrayList<>();
    for (Origin origin : origins) {
      int best = -1;
      int bestLikeness = 0;
      for (int i = 0; i < open.size(); i++) {
        int likeness = likeness(key.get(open.get(i)), origin, relation);
        if (likeness > bestLikeness) {
          best = i;
          bestLikeness = likeness;
        }
      }
      if (best < 0) {
        return Optional.empty();
      }
      slots.add(program.keySlots().get(open.remove(best)));
    }
    return open.isEmpty() ? Optional.of(slots) : Optional.empty();
  }

  /** 0 if this part of the key cannot be the named column. */
  private static int likeness(Lineage part, Origin origin, Relation relation) {
    if (origin.isComputed && !part.isComputed) {
      return 0;
    }
    if (part.columns.isEmpty()) {
      // Such as count(*), a window or a lateral view's column.
      return origin.isComputed && part.opaqueOver.stream().anyMatch(relation::reads) ? 1 : 0;
    }
    boolean alike =
        part.opaqueOver.isEmpty()
            ? part.columns.stream().allMatch(origin::includes)
            : part.columns.stream().anyMatch(origin::includes);
    if (!alike) {
      return 0;
    }
    return origin.isComputed == part.isComputed ? 3 : 2;
  }
}
