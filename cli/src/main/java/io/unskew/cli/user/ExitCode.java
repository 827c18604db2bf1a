package io.unskew.cli.user;

/** What the command's exit code tells a scheduler, when it is not 0. */
public final class ExitCode {
  /** The command ran, and found what the user asked it to fail on. */
  public static final int FINDING = 1;

  /** The command could not do its work. */
  public static final int ERROR = 2;

  private ExitCode() {}
}
