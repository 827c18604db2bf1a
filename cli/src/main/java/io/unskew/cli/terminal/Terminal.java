package io.unskew.cli.terminal;

import java.io.Console;
import java.util.Optional;

/** The terminal that a person runs the command in. */
public final class Terminal {
  private Terminal() {}

  /** Empty under a scheduler or in a pipe. */
  public static Optional<Console> console() {
    return Optional.ofNullable(System.console());
  }
}
