package io.unskew.evidence.sample;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;

import io.unskew.balance.KeyProfile;
import io.unskew.balance.Trust;
import io.unskew.evidence.Access;
import io.unskew.evidence.EvidenceSource;
import io.unskew.evidence.Partitions;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Stage;
import io.unskew.verdict.Evidence;
import io.unskew.verdict.Gap;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.jspecify.annotations.Nullable;

/** A sample of the rows that reach the join: the one source that cannot be stale. */
public final class Sampling implements EvidenceSource, AutoCloseable {

  private final HiveConf conf;
  private final Partitions partitions;
  private final Access access;

  private final Samples samples;
  private final Map<Shuffle, Throwable> faults = new HashMap<>();
  private final Map<ScanProgram, ScanProgramSampler> samplers = new HashMap<>();
  private final Stage.InputSize inputSize;
  private @Nullable Tables opened;

  public Sampling(
      HiveConf conf,
      Partitions partitions,
      Access access,
      Deadline deadline,
      Stage.InputSize inputSize) {
    this.inputSize = inputSize;
    this.conf = conf;
    this.partitions = partitions;
    this.access = access;

    this.samples = new Samples(access, deadline);
  }

  /** Samples for all these joins at once, so that their order does not decide who gets the time. */
  public void gather(List<Shuffle> shuffles) throws HiveException, IOException {
    if (access == Access.NONE || shuffles.isEmpty()) {
      return;
    }
    Tables tables = tables();
    Map<ScanProgram, ScanProgramSampler> fresh = new LinkedHashMap<>();
    for (Shuffle shuffle : shuffles) {
      try {
        fresh.putAll(samplersFor(shuffle, tables));
      } catch (HiveException | IOException | RuntimeException | LinkageError fault) {
        faults.put(shuffle, fault);
      }
    }
    samples.take(fresh.values(), tables);
    samplers.putAll(fresh);
  }

  /** One for the whole statement, which lists each table once. */
  private Tables tables() {
    if (opened == null) {
      opened = new Tables(conf, partitions);
    }
    return opened;
  }

  private Map<ScanProgram, ScanProgramSampler> samplersFor(Shuffle shuffle, Tables tables)
      throws HiveException, IOException {
    int reducers = shuffle.stage().reducers(shuffle.node(), conf, inputSize).most();
    Map<ScanProgram, ScanProgramSampler> ofJoin = new LinkedHashMap<>();
    for (ShuffleInput input : shuffle.inputs()) {
      for (ScanProgram program : input.programs()) {
        ofJoin.put(
            program, new ScanProgramSampler(shuffle, input, program, reducers, tables, access));
      }
    }
    return ofJoin;
  }

  @Override
  public void close() {
    samplers.clear();
    samples.close();
  }

  @Override
  public KeyProfile refine(KeyProfile known, Shuffle shuffle, ShuffleInput input)
      throws HiveException, IOException {
    if (access == Access.NONE) {
      return known.citing(none(Gap.of(Refusal.NOT_AUTHORIZED)));
    }
    if (!faults.containsKey(shuffle) && !samplers.keySet().containsAll(input.programs())) {
      gather(singletonList(shuffle));
    }
    if (faults.containsKey(shuffle)) {
      throw new HiveException(faults.get(shuffle));
    }
    KeyProfile sample = KeyProfile.unknown(0);
    List<Gap> gaps = new ArrayList<>();
    for (ScanProgram program : input.programs()) {
      ScanProgramSampler sampler = requireNonNull(samplers.get(program));
      try {
        sample = sample.plus(sampler.result());
        if (sampler.wasCutShort()) {
          gaps.add(Gap.of(Refusal.DEADLINE));
        }
      } catch (NoSample missing) {
        gaps.add(missing.gap());
        sample = sample.plus(KeyProfile.unknown(program.scan().estimatedRows()));
      }
    }
    Optional<Gap> gap = gaps.stream().findFirst();
    return sample.trust() == Trust.NONE
        ? known.citing(none(gap.orElse(Gap.of(Refusal.KEY_UNTRACED))))
        : sample.replacing(known).citing(new Evidence(Evidence.Source.SAMPLE, sample.size(), gap));
  }

  private static Evidence none(Gap gap) {
    return new Evidence(Evidence.Source.NO_SAMPLE, 0, Optional.of(gap));
  }
}
