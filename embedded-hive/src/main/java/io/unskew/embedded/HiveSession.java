package io.unskew.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.DriverFactory;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.session.SessionState;

/** One user's session, driven through Hive's own {@code Driver}, on Hive 3.1 or 4. */
public final class HiveSession implements AutoCloseable {
  private final HiveConf conf;
  private final SessionState state;
  private final ByteArrayOutputStream console = new ByteArrayOutputStream();

  HiveSession(HiveConf conf, String user) {
    this.conf = conf;
    this.state = SessionState.start(new SessionState(conf, user));
    redirectConsole();
  }

  public HiveConf conf() {
    return conf;
  }

  public void set(String name, String value) {
    conf.set(name, value);
  }

  /** Runs {@code action} with other settings, then restores the present ones. */
  public <T> T with(Map<String, String> settings, Supplier<T> action) {
    Map<String, Optional<String>> previous = new HashMap<>();
    settings.keySet().forEach(name -> previous.put(name, Optional.ofNullable(conf.getRaw(name))));
    settings.forEach(conf::set);
    try {
      return action.get();
    } finally {
      previous.forEach(
          (name, value) -> value.ifPresentOrElse(v -> conf.set(name, v), () -> conf.unset(name)));
    }
  }

  /** Runs statements for their effect. */
  public void execute(String... statements) {
    for (String statement : statements) {
      query(statement);
    }
  }

  /** Runs a statement and returns its rows, with tabs between the columns. */
  public List<String> query(String sql) {
    SessionState.setCurrentSessionState(state);
    console.reset();
    IDriver driver = DriverFactory.newDriver(conf);
    try {
      failIfRefused(driver.run(sql));
      List<String> rows = new ArrayList<>();
      List<String> page = new ArrayList<>();
      while (driver.getResults(page)) {
        rows.addAll(page);
        page.clear();
      }
      return rows;
    } catch (Exception e) {
      throw new IllegalStateException("Hive failed on: " + sql + "\n" + e.getMessage(), e);
    } finally {
      driver.close();
      driver.destroy();
    }
  }

  /** What the last statement printed for the user. */
  public String console() {
    return console.toString(UTF_8);
  }

  @Override
  public void close() {
    try {
      SessionState.setCurrentSessionState(state);
      state.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Hive 4 throws when a statement fails; Hive 3 returns a response that is an exception. */
  private static void failIfRefused(Object response) throws Exception {
    if (response instanceof Exception failure
        && (int) failure.getClass().getMethod("getResponseCode").invoke(failure) != 0) {
      throw new IllegalStateException(failure.toString(), failure);
    }
  }

  /** The streams are a PrintStream in Hive 3 and a subclass of it in Hive 4. */
  private void redirectConsole() {
    try {
      for (String name : List.of("out", "info", "err")) {
        Field stream = SessionState.class.getField(name);
        stream.set(state, stream.getType().getConstructor(OutputStream.class).newInstance(console));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot capture Hive's console", e);
    }
  }
}
