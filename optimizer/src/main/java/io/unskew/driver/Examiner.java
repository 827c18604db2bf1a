package io.unskew.driver;

import io.unskew.balance.KeyCensus;
import io.unskew.balance.KeyProfile;
import io.unskew.balance.Skew;
import io.unskew.evidence.EvidenceSource;
import io.unskew.evidence.Hints;
import io.unskew.evidence.RowWidths;
import io.unskew.evidence.sample.NoSample;
import io.unskew.plan.Aggregation;
import io.unskew.plan.Consumer;
import io.unskew.plan.Reducers;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Stage;
import io.unskew.rewrite.QueryContext;
import io.unskew.verdict.Basis;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Gathers the evidence on a shuffle's keys, and works out how they load its reducers. */
public final class Examiner {
  private final QueryContext query;
  private final Stage.InputSize inputSize;
  private final RowWidths widths;
  private final Hints hints;
  private final List<EvidenceSource> sources;

  /** Takes the sources cheapest first; the hints have the last word. */
  public Examiner(
      QueryContext query,
      Stage.InputSize inputSize,
      RowWidths widths,
      List<EvidenceSource> sources,
      Hints hints) {
    this.query = query;
    this.inputSize = inputSize;
    this.widths = widths;
    this.hints = hints;
    this.sources = new ArrayList<>(sources);
    this.sources.add(hints);
  }

  private long minRows(Shuffle shuffle) {
    return hints.mention(shuffle) ? 0 : query.limits.minRows;
  }

  /** By Hive's estimate. */
  boolean looksLarge(Shuffle shuffle) {
    return shuffle.estimatedRows() >= minRows(shuffle);
  }

  Findings examine(Shuffle shuffle) throws HiveException, IOException {
    Reducers planned;
    try {
      planned = shuffle.stage().reducers(shuffle.node(), query.conf, inputSize);
    } catch (NoSample late) {
      return Findings.none(looksLarge(shuffle), late.gap().cause);
    }
    List<KeyProfile> profiles = new ArrayList<>();
    for (ShuffleInput input : shuffle.inputs()) {
      KeyProfile known = KeyProfile.unknown(input.estimatedRows());
      for (EvidenceSource source : sources) {
        known = source.refine(known, shuffle, input);
      }
      profiles.add(known);
    }
    KeyCensus census = new KeyCensus(profiles, shuffle.consumer().multiplies());
    ReducerCount reducers = new ReducerCount(shuffle, planned, census, widths, query);
    Findings findings =
        Findings.of(
            shuffle,
            profiles,
            new Skew(census, reducers.planned(), reducers.fewest(), reducers.most(), query.limits),
            minRows(shuffle),
            true);
    if (findings.basis() != Basis.GUESSED || hints.mention(shuffle)) {
      return findings;
    }
    // The shuffle may well be small and even, so a guess adds no tasks.
    return Findings.of(
        shuffle,
        profiles,
        new Skew(census, reducers.planned(), reducers.planned(), query.limits),
        minRows(shuffle),
        !remedyAddsTasks(shuffle, reducers.planned() > planned.fewest()));
  }

  /** By a further vertex, or by pinning reducers that Tez might have merged. */
  private static boolean remedyAddsTasks(Shuffle shuffle, boolean tezMayMerge) {
    Consumer consumer = shuffle.consumer();
    return consumer.needsAFurtherVertex() || (tezMayMerge && !(consumer instanceof Aggregation));
  }
}
