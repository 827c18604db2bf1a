package io.unskew.hook;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Gets the jar to the containers, which need its operators, however the admin installed it. */
final class OwnJar {
  private static final String AUXILIARY_JARS = "hive.aux.jars.path";

  private static byte[] content = {};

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
    String copy = copyNamedByContent(jar, conf).toURI().toString();
    return auxiliary.contains(copy)
        ? auxiliary
        : (auxiliary.isEmpty() ? "" : auxiliary + ",") + copy;
  }

  /**
   * A pooled Tez session outlives an upgrade of the jar, and refuses other bytes under a name that
   * it knows.
   */
  private static synchronized File copyNamedByContent(File jar, HiveConf conf) throws IOException {
    if (content.length == 0) {
      content = Files.readAllBytes(jar.toPath());
    }
    CRC32 checksum = new CRC32();
    checksum.update(content, 0, content.length);
    File copy =
        new File(
            SessionState.getLocalSessionPath(conf).toUri().getPath(),
            "unskew-hook-" + Long.toHexString(checksum.getValue()) + ".jar");
    if (copy.length() != content.length) {
      Files.write(copy.toPath(), content);
    }
    return copy;
  }

  private static File location() throws IOException {
    try {
      return new File(OwnJar.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }
}
