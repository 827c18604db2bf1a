package io.unskew.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The two ways in which Unskew reaches a user, each in a folder far from this checkout. */
@Tag("long")
class ReleaseIT {
  private static final Path ROOT = Path.of(System.getProperty("root.dir"));
  private static final String RELEASE = System.getProperty("release");
  private static final String[] DEMO = {"./unskew", "demo"};

  @TempDir Path folder;

  @Test
  void archiveHoldsWhatAnAdminNeedsAndRunsTheDemo() throws Exception {
    run(folder, "tar", "xf", ROOT.resolve("release/target/" + RELEASE + ".tar").toString());
    Path unpacked = folder.resolve(RELEASE);
    for (String file : List.of("docs/install.md", "conf-templates/hive-site-production.xml")) {
      assertThat(unpacked.resolve(file)).hasSameBinaryContentAs(ROOT.resolve(file));
    }
    assertThat(unpacked.resolve("unskew-hook.jar"))
        .hasSameBinaryContentAs(ROOT.resolve("hook/target/unskew-hook.jar"));
    assertThat(run(unpacked, DEMO))
        .contains("Salted Reduce Sink", "rows are identical")
        .doesNotContain("Building");
    assertThat(run(unpacked, "./unskew", "bench", "--help")).contains("--variants");
  }

  @Test
  void freshCloneBuildsItselfAndRunsTheDemo() throws Exception {
    assumeTrue(Files.exists(ROOT.resolve(".git")), "these sources are not a git checkout");
    run(folder, "git", "clone", "file://" + ROOT, "clone");
    assertThat(run(folder.resolve("clone"), DEMO))
        .contains("Building", "Salted Reduce Sink", "rows are identical");
  }

  private String run(Path directory, String... command) throws IOException, InterruptedException {
    Path output = Files.createTempFile(folder, "output", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());

    Process process = builder.start();
    try {
      boolean succeeded = process.waitFor(10, TimeUnit.MINUTES) && process.exitValue() == 0;
      assertThat(succeeded)
          .as("%s printed:%n%s", List.of(command), Files.readString(output))
          .isTrue();
      return Files.readString(output);
    } finally {
      process.destroyForcibly();
    }
  }
}
