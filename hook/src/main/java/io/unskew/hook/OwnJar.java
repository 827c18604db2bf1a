package io.unskew.hook;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Gets the jar to the containers, which need its operators, however the admin installed it. */
final class OwnJar {
  private OwnJar() {}

  static void shipWith(HiveConf conf) throws IOException {
    File jar = location();
    String auxiliary = conf.getAuxJars() == null ? "" : conf.getAuxJars();
    String added = Utilities.getResourceFiles(conf, SessionState.ResourceType.JAR);
    // Tez knows a resource by its file name, and refuses two that share one.
    boolean listed =
        Stream.of(auxiliary, added, SessionState.get().getReloadableAuxJars())
            .filter(Objects::nonNull)
            .flatMap(list -> Arrays.stream(list.split(",")))
            .anyMatch(entry -> new File(entry.trim()).getName().equals(jar.getName()));
    if (!listed && !jar.isDirectory()) {
      if (!jar.canRead()) {
        throw new FileNotFoundException(jar.toString());
      }
      conf.setAuxJars((auxiliary.isEmpty() ? "" : auxiliary + ",") + jar.toURI());
    }
  }

  private static File location() throws IOException {
    try {
      return new File(OwnJar.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }
}
