package io.unskew.embedded;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.server.HiveServer2;

/** A real HiveServer2 in this JVM. */
public final class EmbeddedServer implements AutoCloseable {
  private static final Duration STARTUP_LIMIT = Duration.ofMinutes(2);

  private final HiveServer2 server = new HiveServer2();
  private final String url;

  private EmbeddedServer(int port, String urlParameters) {
    this.url = "jdbc:hive2://127.0.0.1:" + port + "/default" + urlParameters;
  }

  static EmbeddedServer start(HiveConf conf, String urlParameters) {
    try {
      int port = freePort();
      conf.setInt("hive.server2.thrift.port", port);
      conf.setInt("hive.server2.thrift.http.port", port);
      EmbeddedServer started = new EmbeddedServer(port, urlParameters);
      started.server.init(conf);
      started.server.start();
      started.awaitConnection();
      return started;
    } catch (IOException | SQLException | InterruptedException e) {
      throw new IllegalStateException("HiveServer2 did not start", e);
    }
  }

  public String url() {
    return url;
  }

  public Connection connect(String user) throws SQLException {
    return DriverManager.getConnection(url, user, "");
  }

  @Override
  public void close() {
    server.stop();
  }

  private void awaitConnection() throws SQLException, InterruptedException {
    Instant giveUp = Instant.now().plus(STARTUP_LIMIT);
    while (true) {
      try {
        connect("hive").close();
        return;
      } catch (SQLException notYet) {
        if (Instant.now().isAfter(giveUp)) {
          throw notYet;
        }
        Thread.sleep(100);
      }
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
