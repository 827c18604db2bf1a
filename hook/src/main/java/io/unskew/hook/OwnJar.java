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
  private static final String AUXILIARY_JARS = "hive.aux.jars.path";

  private OwnJar() {}

  /** Tez reads the setting; MapReduce reads what Hive made of it when the session began. */
  static void shipWith(HiveConf conf) throws IOException {
    File jar = location();
    String forTez = including(jar, conf.get(AUXILIARY_JARS, ""), conf);
    conf.setAuxJars(including(jar, Objects.toString(conf.getAuxJars(), ""), conf));
    conf.set(AUXILIARY_JARS, forTez);
  }

  private static String including(File jar, String auxiliary, HiveConf conf) throws IOException {
    String added = Utilities.getResourceFiles(conf, SessionState.ResourceType.JAR);
    // Tez knows a resource by its file name, and refuses two that share one.
    boolean listed =
        Stream.of(auxiliary, added, SessionState.get().getReloadableAuxJars())
            .filter(Objects::nonNull)
            .flatMap(list -> Arrays.stream(list.split(",")))
            .anyMatch(entry -> new File(entry.trim()).getName().equals(jar.getName()));
    if (listed || jar.isDirectory()) {
      return auxiliary;
    }
    if (!jar.canRead()) {
      throw new FileNotFoundException(jar.toString());
    }
    return (auxiliary.isEmpty() ? "" : auxiliary + ",") + jar.toURI();
  }

  private static File location() throws IOException {
    try {
      return new File(OwnJar.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }
}
