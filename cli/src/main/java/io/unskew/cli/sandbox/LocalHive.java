package io.unskew.cli.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.user.UserError;
import io.unskew.embedded.EmbeddedHive;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.util.ShutdownHookManager;

/** Starts the embedded Hive for a command: with the hook, silent, and leaving nothing behind. */
public final class LocalHive {
  /**
   * Hadoop runs its shutdown hooks from the highest priority down, and some of them write files.
   */
  private static final int LAST = Integer.MIN_VALUE / 2;

  private LocalHive() {}

  /**
   * Starts Hive in a temporary folder that is removed at exit; {@code site} adds to hive-site.xml.
   * From here on {@code System.out} and {@code System.err}, on which Hive and Tez chatter, lead to
   * {@code console.log} in that folder: print through picocli's writers.
   */
  public static EmbeddedHive start(Map<String, String> site) {
    try {
      Path home = Files.createTempDirectory("unskew-");
      PrintStream console = new PrintStream(home.resolve("console.log").toFile(), UTF_8);
      System.setOut(console);
      System.setErr(console);

      Map<String, String> settings = new HashMap<>(site);
      settings.putIfAbsent("hive.semantic.analyzer.hook", HiveClient.HOOK);
      EmbeddedHive hive = EmbeddedHive.start(home, settings);
      ShutdownHookManager.get().addShutdownHook(() -> FileUtil.fullyDelete(home.toFile()), LAST);
      return hive;
    } catch (IOException e) {
      throw new UserError("cannot make a temporary folder for Hive: " + e.getMessage(), e);
    }
  }
}
