package io.unskew.it.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Comparison;
import io.unskew.it.Outcome;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import io.unskew.it.runtime.MainJob;
import io.unskew.it.runtime.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tez on YARN, with the jar on the server's class path only, where lib or auxlib puts it. */
@Tag("long")
@ExtendWith(Prerequisites.Isolated.class)
class ClusterIT extends MainJob {
  private static TestHive hive;

  @BeforeAll
  static void start() throws IOException {
    hive = Shop.open(TestHive.get(Yarn.start(1)));
    hive.execute("CREATE TEMPORARY FUNCTION crash AS '" + Crash.class.getName() + "'");
  }

  @AfterAll
  static void stop() {
    hive.session().close();
  }

  @Override
  protected TestHive hive() {
    return hive;
  }

  @Test
  void containersLoadTheCopyThatTheQueryShipped() {
    hive.execute("CREATE TEMPORARY FUNCTION jar_of AS '" + JarOf.class.getName() + "'");
    Outcome join =
        hive.run(
            "SELECT DISTINCT jar_of('io.unskew.exec.SinkTap', o.id + p.weight) FROM orders o JOIN products p ON o.product = p.product",
            "unskew.remedy=salt");
    assertThat(join.changedVertices()).hasSize(1);
    assertThat(join.rows())
        .isNotEmpty()
        .allMatch(jar -> jar.matches(".*/usercache/.*unskew-hook.*"));
  }

  /** A reducer dies while it joins, or a scan after it has salted or joined some of its rows. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "salt   | SELECT crash('%s', concat(o.id, p.category)) FROM orders o JOIN products p ON o.product = p.product",
        "salt   | SELECT o.id, p.category FROM orders o JOIN products p ON o.product = p.product WHERE crash('%s', o.day) > ''",
        "bypass | SELECT o.id, p.category FROM orders o JOIN products p ON o.product = p.product WHERE crash('%s', o.day) > ''"
      })
  void returnsTheSameRowsWhenAContainerDies(String remedy, String query, @TempDir Path folder)
      throws IOException {
    Path alreadyDied = Files.createFile(folder.resolve("stock"));
    Path died = folder.resolve("hooked");
    Comparison join =
        new Comparison(
            hive.run(query.formatted(alreadyDied), "unskew.mode=off"),
            hive.run(query.formatted(died), "unskew.remedy=" + remedy));
    assertThat(died).exists();
    assertThat(join).isChangedBy(remedy).isEvenedOut();
  }
}
