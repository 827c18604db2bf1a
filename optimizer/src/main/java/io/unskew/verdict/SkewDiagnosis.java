package io.unskew.verdict;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** How a shuffle is loaded under Hive's own plan. */
public final class SkewDiagnosis {

  /** For each input. */
  public final List<List<Evidence>> evidence;

  /** Empty if the evidence is too thin for a figure. */
  public final Optional<Load> load;

  /** Largest first; empty unless the shuffle is skewed. */
  public final List<HotShare> hotKeys;

  public SkewDiagnosis(List<List<Evidence>> evidence, Optional<Load> load, List<HotShare> hotKeys) {
    this.evidence = Collections.unmodifiableList(new ArrayList<>(evidence));
    this.load = load;
    this.hotKeys = Collections.unmodifiableList(new ArrayList<>(hotKeys));
  }

  /** One hot key's part of the shuffle's rows. */
  public static final class HotShare {
    public final double share;
    public final boolean canMatch;

    public HotShare(double share, boolean canMatch) {
      this.share = share;
      this.canMatch = canMatch;
    }
  }
}
