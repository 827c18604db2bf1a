package io.unskew.it.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.unskew.it.TestHive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * One run of the {@code unskew} command in a JVM of its own, which knows nothing of the cluster but
 * the realm.
 */
record Command(int exitCode, String output) {
  static Command run(Map<String, String> environment, String... arguments)
      throws IOException, InterruptedException {
    Path root = Path.of(System.getProperty("root.dir"));
    String[] jvm = {
      tool("java"),
      "@" + root.resolve("config/hive-jvm.options"),
      "-XX:TieredStopAtLevel=1",
      "io.unskew.cli.Unskew"
    };
    ProcessBuilder command = new ProcessBuilder(TestHive.with(jvm, arguments));
    command.environment().putAll(environment);
    command.environment().put("KRB5_CONFIG", Kerberos.configuration().orElseThrow());
    command
        .environment()
        .put(
            "CLASSPATH",
            root.resolve("cli/target/unskew-cli.jar")
                + ":"
                + Files.readString(root.resolve("cli/target/classpath.txt")));
    return of(command);
  }

  static Command of(ProcessBuilder command) throws IOException, InterruptedException {
    Process process = command.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Command(process.waitFor(), output.replaceAll("\\s+", " "));
  }

  static String tool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }
}
