package io.unskew;

import static java.util.Objects.requireNonNull;

import io.unskew.decision.KeyCensus;
import io.unskew.decision.Limits;
import io.unskew.decision.ReducerCount;
import io.unskew.decision.Skew;
import io.unskew.evidence.EvidenceSource;
import io.unskew.evidence.Hints;
import io.unskew.evidence.KeyProfile;
import io.unskew.evidence.RowWidths;
import io.unskew.hive.HiveSettings;
import io.unskew.plan.Guards;
import io.unskew.plan.JoinInput;
import io.unskew.plan.Reducers;
import io.unskew.plan.Refusal;
import io.unskew.plan.ShuffleJoin;
import io.unskew.plan.Stage;
import io.unskew.remedy.BypassRemedy;
import io.unskew.remedy.HashJoinRewrite;
import io.unskew.remedy.Proposal;
import io.unskew.remedy.Remedy;
import io.unskew.remedy.SaltRemedy;
import io.unskew.remedy.Words;
import io.unskew.sample.NoSample;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Takes one join from its plan to a verdict: guards, evidence, diagnosis, remedy. */
public final class JoinOptimizer {
  /** A remedy must shrink the fullest reducer to this part of what it was. */
  private static final double WORTHWHILE = 0.9;

  /** A cheaper remedy wins only if its fullest reducer is within this multiple of the best. */
  private static final double AS_EVEN = 1.05;

  /** Few enough rows for a map join at Hive's default size limit, unless they are very wide. */
  private static final int MAP_JOIN_ROWS = 60_000;

  private final HiveConf conf;
  private final Limits limits;
  private final Guards guards;
  private final Stage.InputSize inputSize;
  private final RowWidths widths;
  private final Path scratch;
  private final Hints hints;
  private final List<EvidenceSource> sources;
  private final Optional<String> forcedRemedy;

  /** Takes the sources cheapest first; the hints have the last word. */
  public JoinOptimizer(
      HiveConf conf,
      Limits limits,
      Guards guards,
      Stage.InputSize inputSize,
      List<EvidenceSource> sources,
      Hints hints,
      Optional<String> forcedRemedy,
      RowWidths widths,
      Path scratch) {
    this.conf = conf;
    this.widths = widths;
    this.scratch = scratch;
    this.limits = limits;
    this.guards = guards;
    this.inputSize = inputSize;
    this.hints = hints;
    this.sources = new ArrayList<>(sources);
    this.sources.add(hints);
    this.forcedRemedy = forcedRemedy;
  }

  /** What to do with a change that is ready to be attached. */
  public interface Gate {
    boolean open() throws IOException;
  }

  public static Verdict refuse(ShuffleJoin join, Refusal refusal) {
    return new Verdict(join).refuse(refusal);
  }

  /**
   * Changes the plan only if all went well and {@code gate} opens. If it throws, nothing changed.
   */
  public Verdict optimize(ShuffleJoin join, Gate gate) throws HiveException, IOException {
    Verdict verdict = new Verdict(join);
    long minRows = hints.mention(join) ? 0 : limits.minRows;
    verdict.setLarge(join.inputs().stream().mapToDouble(JoinInput::estimatedRows).sum() >= minRows);
    Optional<Refusal> objection = guards.objection(join);
    if (objection.isPresent()) {
      return verdict.refuse(objection.get());
    }

    Reducers planned;
    try {
      planned = join.stage().reducers(join.node(), conf, inputSize);
    } catch (NoSample late) {
      return verdict.refuse(Refusal.NO_EVIDENCE);
    }
    List<KeyProfile> profiles = gatherEvidence(join);
    verdict.cite(join, profiles);
    KeyCensus census = new KeyCensus(profiles);
    verdict.setLarge(census.rows() >= minRows);
    if (census.rows() < minRows) {
      return verdict.refuse(Refusal.SMALL);
    }
    ReducerCount reducers = new ReducerCount(join, planned, census, widths, conf);
    Skew skew = new Skew(census, reducers.planned(), reducers.most(), limits);
    if (!skew.isSkewed()) {
      if (profiles.stream()
          .anyMatch(profile -> !profile.isInformed() && profile.rows() >= census.rows() / 2)) {
        return verdict.refuse(Refusal.NO_EVIDENCE);
      }
      verdict.expect(skew.before());
      return verdict.refuse(Refusal.EVEN);
    }
    verdict.expect(skew.before());
    return skew.before().fullest() < minRows
        ? verdict.refuse(Refusal.SMALL)
        : cure(join, skew, verdict, gate);
  }

  /** The largest input goes first, since it gets the most time. */
  private List<KeyProfile> gatherEvidence(ShuffleJoin join) throws HiveException, IOException {
    List<JoinInput> inputs = new ArrayList<>(join.inputs());
    inputs.sort(Comparator.comparingDouble(JoinInput::estimatedRows).reversed());
    KeyProfile[] profiles = new KeyProfile[inputs.size()];
    for (JoinInput input : inputs) {
      KeyProfile known = KeyProfile.unknown(input.estimatedRows());
      for (EvidenceSource source : sources) {
        known = source.refine(known, join, input);
      }
      profiles[input.position()] = known;
    }
    return Arrays.asList(profiles);
  }

  private Verdict cure(ShuffleJoin join, Skew skew, Verdict verdict, Gate gate)
      throws HiveException, IOException {
    Map<String, Proposal> proposals = new LinkedHashMap<>();
    List<String> reasons = new ArrayList<>();
    for (Remedy remedy : remedies()) {
      try {
        Proposal proposal = remedy.propose(join, skew);
        if (proposal.loads().fullest() <= WORTHWHILE * skew.before().fullest()) {
          proposals.put(remedy.name(), proposal);
        } else {
          reasons.add(remedy.name() + " would not relieve the fullest reducer");
        }
      } catch (Remedy.Unsuited unsuited) {
        reasons.add(remedy.name() + " does not suit it: " + unsuited.getMessage());
      }
    }
    if (proposals.isEmpty()) {
      return verdict.refuse(Refusal.NO_GAIN);
    }
    String chosen = choose(proposals, reasons);
    Proposal proposal = requireNonNull(proposals.get(chosen));
    Runnable attach = proposal.prepare();
    Runnable replaceJoin = prepareHashJoin(join, skew, proposal, verdict);
    verdict.cure(chosen, String.join(" and ", reasons), skew, proposal);
    if (fitsAMapJoin(join, skew)) {
      verdict.advise(
          "its other side looks small enough for a map join, which is faster still: "
              + (HiveSettings.convertsToMapJoins(conf)
                  ? "analyze its tables, or raise hive.auto.convert.join.noconditionaltask.size"
                  : "set hive.auto.convert.join=true"));
    }
    if (gate.open()) {
      attach.run();
      replaceJoin.run();
      verdict.markApplied();
    }
    return verdict;
  }

  private Runnable prepareHashJoin(ShuffleJoin join, Skew skew, Proposal remedy, Verdict verdict)
      throws HiveException, IOException {
    try {
      Runnable replace =
          new HashJoinRewrite(join, skew.census(), remedy.loads(), limits).prepare(conf);
      verdict.joinBy("a hash join");
      return replace;
    } catch (Remedy.Unsuited unsuited) {
      verdict.joinBy("Hive's join, because " + unsuited.getMessage());
      return () -> {};
    }
  }

  private List<Remedy> remedies() {
    boolean forcesBypass = forcedRemedy.equals(Optional.of(BypassRemedy.NAME));
    return Arrays.asList(
        new SaltRemedy(conf, limits, scratch), new BypassRemedy(conf, limits, forcesBypass));
  }

  /** Picks a remedy, and adds the grounds to {@code reasons}. */
  private String choose(Map<String, Proposal> proposals, List<String> reasons) {
    if (forcedRemedy.filter(proposals::containsKey).isPresent()) {
      reasons.clear();
      reasons.add("unskew.remedy asks for it");
      return forcedRemedy.get();
    }
    double evenest =
        proposals.values().stream().mapToDouble(p -> p.loads().fullest()).min().orElse(0);
    Comparator<Proposal> preference =
        Comparator.<Proposal, Boolean>comparing(
                p -> p.loads().imbalance() > 1.1 && p.loads().fullest() > AS_EVEN * evenest)
            .thenComparingDouble(Proposal::cost);
    Map.Entry<String, Proposal> best =
        Collections.min(proposals.entrySet(), Map.Entry.comparingByValue(preference));
    proposals.forEach(
        (name, other) -> {
          if (!name.equals(best.getKey())) {
            double ratio = other.cost() / best.getValue().cost();
            reasons.add(
                name
                    + (ratio >= 1
                        ? " would cost " + Words.times(ratio) + " as much"
                        : " would leave the reducers uneven"));
          }
        });
    return best.getKey();
  }

  private static boolean fitsAMapJoin(ShuffleJoin join, Skew skew) {
    return join.inputs().stream()
        .anyMatch(
            big ->
                big.isSpreadable()
                    && skew.census().rows() - skew.census().rows(big.position()) < MAP_JOIN_ROWS);
  }
}
