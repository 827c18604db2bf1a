package io.unskew.it.qtest;

import io.unskew.it.Outcome;
import java.util.Optional;

/** What a statement gave, or else why it failed. */
record Result(Optional<Outcome> outcome, String failure) {}
