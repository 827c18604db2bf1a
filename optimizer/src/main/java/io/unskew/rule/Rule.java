package io.unskew.rule;

import io.unskew.verdict.Purpose;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import java.util.Arrays;
import java.util.List;

/** One remedy. It is asked only about skewed shuffles that the guards have let through. */
public interface Rule {
  /** Where proposals are as good as each other, and for a refusal's cause, the first one counts. */
  static List<Rule> all() {
    return Arrays.asList(new SaltJoin(), new BypassHotRows());
  }

  Remedy remedy();

  boolean serves(Purpose purpose);

  /** Works out what it would do, and changes nothing. */
  Proposal propose(Case at) throws Refused;
}
