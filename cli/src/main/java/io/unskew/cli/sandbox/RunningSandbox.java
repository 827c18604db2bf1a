package io.unskew.cli.sandbox;

import io.unskew.cli.user.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The note by which the other commands find this user's {@code unskew sandbox}. */
public final class RunningSandbox {
  private RunningSandbox() {}

  /** The URL of the sandbox, unless there is none or its process was killed. */
  public static Optional<String> url() {
    if (!Files.exists(note())) {
      return Optional.empty();
    }
    List<String> lines = TextFiles.read(note()).lines().toList();
    boolean alive =
        lines.size() == 2
            && ProcessHandle.allProcesses()
                .map(RunningSandbox::identity)
                .anyMatch(lines.get(0)::equals);
    return alive ? Optional.of(lines.get(1)) : Optional.empty();
  }

  /** Leaves the note until this JVM ends. */
  static void announce(String url) {
    note().toFile().getParentFile().mkdirs();
    TextFiles.write(note(), identity(ProcessHandle.current()) + "\n" + url + "\n");
    note().toFile().deleteOnExit();
  }

  /** The start time tells a process from a later one with the same id. */
  private static String identity(ProcessHandle process) {
    return process.pid() + " " + process.info().startInstant().orElse(Instant.EPOCH);
  }

  private static Path note() {
    String cache = System.getProperty("user.home") + "/.cache";
    return Path.of(System.getenv().getOrDefault("XDG_CACHE_HOME", cache), "unskew", "sandbox");
  }
}
