package io.unskew.cli.script;

import io.unskew.cli.hive.HiveClient;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A SQL file and the variables and settings that it is to run with. */
public final class ScriptOptions {
  @Parameters(paramLabel = "FILE.sql", description = "The statements, in UTF-8.")
  private Path file = Path.of("");

  @Option(names = "--hivevar", paramLabel = "NAME=VALUE", description = "A variable of the file.")
  private Map<String, String> variables = new LinkedHashMap<>();

  @Option(
      names = "--hiveconf",
      paramLabel = "NAME=VALUE",
      description = "A setting of the session.")
  private Map<String, String> settings = new LinkedHashMap<>();

  public SqlScript read() {
    return SqlScript.read(file);
  }

  public void prepare(HiveClient hive) {
    variables.forEach((name, value) -> hive.execute("SET hivevar:" + name + "=" + value));
    settings.forEach((name, value) -> hive.execute("SET " + name + "=" + value));
  }
}
