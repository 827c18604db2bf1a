package io.unskew.cli;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.sandbox.LocalHive;
import io.unskew.cli.sandbox.Sandbox;
import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.EmbeddedServer;
import io.unskew.embedded.TaskHistory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import javax.security.sasl.AuthenticationException;
import org.apache.hive.service.auth.PasswdAuthenticationProvider;

/** The real HiveServer2 that the tests share: a sandbox that also checks one user's password. */
public final class TestServer {
  public static final String GUARDED_USER = "analyst";
  public static final String PASSWORD = "correct horse";

  private static final int SAMPLE_ROWS = 20_000;
  private static final EmbeddedHive HIVE = LocalHive.start(settings());
  private static final EmbeddedServer SERVER = HIVE.startServer();
  private static final HiveClient SESSION = connect();

  static {
    Sandbox.createSampleTables(SESSION, SAMPLE_ROWS);
  }

  private TestServer() {}

  /** Lets everyone in but the guarded user with a wrong password. */
  public static final class Login implements PasswdAuthenticationProvider {
    @Override
    public void Authenticate(String user, String password) throws AuthenticationException {
      if (user.equals(GUARDED_USER) && !password.equals(PASSWORD)) {
        throw new AuthenticationException("Wrong password");
      }
    }
  }

  public static String url() {
    return SERVER.url();
  }

  /** A session that stays open, for setting up tables and checking on them. */
  public static HiveClient hive() {
    return SESSION;
  }

  public static HiveClient connect() {
    return Sandbox.connect(SERVER, "tester");
  }

  public static Path log() {
    return HIVE.log();
  }

  public static TaskHistory watchTasks() {
    return HIVE.watchTasks();
  }

  /** Runs the command against this server. */
  public static Outcome unskew(String... args) {
    return Outcome.of(
        Stream.concat(Stream.of(args), Stream.of("--url", url())).toArray(String[]::new));
  }

  /** Saves SQL as a file, and returns the file's name. */
  public static String file(String sql) {
    try {
      return Files.writeString(Files.createTempFile(HIVE.home(), "query", ".sql"), sql).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String example(String name) {
    return Path.of(System.getProperty("root.dir"), "docs", "examples", name).toString();
  }

  private static Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(Sandbox.SETTINGS);
    settings.put("hive.exec.reducers.bytes.per.reducer", "20000");
    settings.put("hive.server2.authentication", "CUSTOM");
    settings.put("hive.server2.custom.authentication.class", Login.class.getName());
    return settings;
  }
}
