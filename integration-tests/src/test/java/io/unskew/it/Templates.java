package io.unskew.it;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** The files in conf-templates, as an admin gets them. */
public final class Templates {
  private Templates() {}

  public static Path file(String name) {
    return Path.of(System.getProperty("root.dir"), "conf-templates", name);
  }

  /** The properties of some hive-site templates, merged. */
  public static Map<String, String> site(String... names) {
    Configuration merged = new Configuration(false);
    for (String name : names) {
      merged.addResource(new org.apache.hadoop.fs.Path(file(name).toUri()));
    }
    Map<String, String> site = new HashMap<>();
    merged.forEach(property -> site.put(property.getKey(), property.getValue()));
    return site;
  }
}
