package io.unskew.cli;

import static io.unskew.cli.TestServer.file;
import static io.unskew.cli.TestServer.unskew;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectionIT {
  @Test
  void logsInWithThePasswordFromAFileAndNeverShowsIt(@TempDir Path folder) throws IOException {
    Path password = Files.writeString(folder.resolve("password"), TestServer.PASSWORD + "\r\n");
    Path page = folder.resolve("page.html");

    Outcome outcome =
        unskew(
            "explain",
            file("SELECT 1"),
            "--user",
            TestServer.GUARDED_USER,
            "--password-file",
            password.toString(),
            "--html",
            page.toString());

    assertThat(outcome.exitCode()).as(outcome.err()).isZero();
    assertThat(outcome.out() + outcome.err() + Files.readString(page))
        .doesNotContain(TestServer.PASSWORD);
  }

  @Test
  void namesARefusedLogin() {
    assertThat(unskew("doctor", "default", "--user", TestServer.GUARDED_USER).error())
        .contains("127.0.0.1", "refused the login");
  }

  @Test
  void namesAnUnreachableServer() throws IOException {
    // Bound but not listening, so that the port is this test's and refuses connections.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String server = "127.0.0.1:" + closed.getLocalPort();

      assertThat(Outcome.of("doctor", "default", "--url", "jdbc:hive2://" + server).error())
          .isEqualTo("unskew: cannot reach " + server + ": Connection refused");
    }
  }

  @Test
  void refusesAPasswordOnTheCommandLine() {
    assertThat(
            Outcome.of("doctor", "default", "--url", TestServer.url() + ";password=swordfish")
                .error())
        .contains("--password-file")
        .doesNotContain("swordfish");
  }

  @Test
  void refusesAUrlWithoutAHost() {
    assertThat(Outcome.of("doctor", "default", "--url", "jdbc:hive2://").error())
        .contains("jdbc:hive2://HOST:PORT");
  }

  @Test
  void namesAMissingTableAndItsLine() {
    assertThat(unskew("doctor", "default.nowhere").error()).contains("Table not found", "nowhere");
    assertThat(unskew("explain", file("USE default;\n\nSELECT * FROM nowhere")).failure())
        .contains("Line 3 failed (SELECT * FROM nowhere): Table not found 'nowhere'");
    assertThat(unskew("doctor", "orders").error()).contains("no database orders", "DB.TABLE");
  }

  @Test
  void namesAWrongOption() {
    assertThat(Outcome.of("doctor", "default", "--sample", "half").error())
        .contains("--sample", "'half'", "see unskew doctor --help");
  }

  @Test
  void namesAMissingFileOrVariable() {
    assertThat(unskew("explain", "nowhere.sql").error())
        .isEqualTo("unskew: cannot read nowhere.sql: no such file or folder");
    assertThat(unskew("explain", file("SELECT '${day}'")).failure())
        .contains("${day} has no value: pass --hivevar day=VALUE");
  }
}
