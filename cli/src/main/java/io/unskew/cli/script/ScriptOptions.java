package io.unskew.cli.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.unskew.cli.hive.HiveClient;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/** How SQL files are read, and the variables and settings that they are to run with. */
public final class ScriptOptions {
  @Option(names = "--hivevar", paramLabel = "NAME=VALUE", description = "A variable of the file.")
  private Map<String, String> variables = new LinkedHashMap<>();

  @Option(
      names = "--hiveconf",
      paramLabel = "NAME=VALUE",
      description = "A setting of the session.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "That of the files, such as GBK. Default: ${DEFAULT-VALUE}.")
  private Charset encoding = UTF_8;

  @Option(
      names = "--stage-rows",
      paramLabel = "N",
      description =
          "Fill a temporary stand-in for a table that the file makes and then reads, if that takes at most N rows. Default: ${DEFAULT-VALUE}.")
  private long mostStagedRows = 10_000_000;

  public SqlScript read(Path file) {
    return SqlScript.read(file, encoding);
  }

  /**
   * Hands each of the script's queries to {@code reader}, and returns the statements that got no
   * result.
   */
  public List<PassedOver> play(SqlScript script, HiveClient hive, Consumer<SqlStatement> reader) {
    variables.forEach((name, value) -> hive.execute("SET hivevar:" + name + "=" + value));
    settings.forEach((name, value) -> hive.execute("SET " + name + "=" + value));
    return script.play(hive, new Queries(hive, mostStagedRows, reader));
  }
}
