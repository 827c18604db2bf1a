package io.unskew.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.cli.user.ExitCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The sandbox in a process of its own, as a user runs it. */
class SandboxIT {
  @TempDir private Path folder;

  @Test
  @Timeout(180)
  void servesTheOtherCommandsAndLeavesNothingBehind() throws Exception {
    Process sandbox = start("sandbox", "--rows", "2000");
    try {
      assertThat(sandbox.inputReader().readLine())
          .matches("jdbc:hive2://127\\.0\\.0\\.1:\\d+/default");

      Process doctor = start("doctor", "default.visits", "--fail-above", "1.5");
      assertThat(new String(doctor.getInputStream().readAllBytes(), UTF_8))
          .containsPattern("Rows +2,000");
      assertThat(doctor.waitFor()).isEqualTo(ExitCode.FINDING);
    } finally {
      sandbox.toHandle().destroy();
      sandbox.waitFor();
    }

    assertThat(sandbox.errorReader().lines())
        .hasSize(4)
        .noneMatch(line -> line.contains("Exception"));
    try (Stream<Path> left = Files.walk(folder)) {
      assertThat(left.filter(Files::isRegularFile)).isEmpty();
    }
  }

  private Process start(String... args) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                ProcessHandle.current().info().command().orElseThrow(),
                "@" + Path.of(System.getProperty("root.dir"), "config", "hive-jvm.options"),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + folder,
                Unskew.class.getName()));
    command.addAll(List.of(args));
    ProcessBuilder process = new ProcessBuilder(command).directory(folder.toFile());
    process.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    process.environment().put("XDG_CACHE_HOME", folder.toString());
    process.environment().remove("UNSKEW_URL");
    return process.start();
  }
}
