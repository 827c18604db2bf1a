package io.unskew.cli.command;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.HiveErrors;
import io.unskew.cli.hive.KerberosLogin;
import io.unskew.cli.sandbox.RunningSandbox;
import io.unskew.cli.sandbox.Sandbox;
import io.unskew.cli.terminal.Progress;
import io.unskew.cli.terminal.Terminal;
import io.unskew.cli.user.TextFiles;
import io.unskew.cli.user.UserError;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which HiveServer2 to use, and as whom. */
final class ConnectionOptions {
  /** An empty host would make the driver start a Hive of its own in the current folder. */
  private static final Pattern SERVER = Pattern.compile("jdbc:hive2://([^/;?#@]+)([/;?#].*)?");

  private static final Pattern SECRET =
      Pattern.compile("(?i)(password|passwd|pwd|jwt|token|secret)=|://[^/;]*@");

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "jdbc:hive2://HOST:PORT/DB;... Default: UNSKEW_URL, or else the sandbox.")
  private @Nullable String url;

  @Option(names = "--user", paramLabel = "NAME", description = "Default: your login name.")
  private String user = System.getProperty("user.name");

  @Option(
      names = "--password-file",
      paramLabel = "FILE",
      description = "Its first line is the password. Default: UNSKEW_PASSWORD.")
  private @Nullable Path passwordFile;

  @Option(names = "--ask-password", description = "Ask for the password on the terminal.")
  private boolean askPassword;

  HiveClient connect(Progress progress) {
    if (url != null && SECRET.matcher(url).find()) {
      throw new UserError(
          "--url holds a secret, which other users can see on a command line:"
              + " use --password-file, or put the URL in UNSKEW_URL");
    }
    String password = password();
    String target =
        Optional.ofNullable(url)
            .or(() -> Optional.ofNullable(System.getenv("UNSKEW_URL")))
            .or(RunningSandbox::url)
            .orElseGet(() -> Sandbox.start(Sandbox.DEFAULT_ROWS, progress).url());
    Matcher server = SERVER.matcher(target);
    if (!server.matches()) {
      throw new UserError("the URL must look like jdbc:hive2://HOST:PORT/DB");
    }
    KerberosLogin.prepareFor(target);
    return new HiveClient(
        () -> {
          try {
            return DriverManager.getConnection(target, user, password);
          } catch (SQLException | IllegalArgumentException e) {
            throw new UserError(HiveErrors.ofConnection(e, server.group(1)), e);
          }
        });
  }

  private String password() {
    if (passwordFile != null) {
      return TextFiles.read(passwordFile).lines().findFirst().orElse("");
    }
    if (askPassword) {
      return Terminal.console()
          .map(console -> console.readPassword("Password for %s: ", user))
          .map(String::new)
          .orElseThrow(() -> new UserError("--ask-password needs a terminal: use --password-file"));
    }
    return System.getenv().getOrDefault("UNSKEW_PASSWORD", "");
  }
}
