package io.unskew.hook;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.File;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;

/** The server's own configuration files, read again when they change, so no restart is needed. */
final class ServerSite {
  private static Configuration loaded = new Configuration(false);
  private static String version = "";

  private ServerSite() {}

  static synchronized Configuration current() {
    List<URL> files =
        Stream.of(HiveConf.getHiveSiteLocation(), HiveConf.getHiveServer2SiteLocation())
            .filter(Objects::nonNull)
            .collect(toList());
    String now = files.stream().map(ServerSite::versionOf).collect(joining());
    if (!now.equals(version)) {
      Configuration site = new Configuration(false);
      files.forEach(site::addResource);
      site.size(); // Parses the files now, so that a half-written one is not remembered.
      loaded = site;
      version = now;
    }
    return loaded;
  }

  private static String versionOf(URL url) {
    try {
      File file = url.getProtocol().equals("file") ? new File(url.toURI()) : new File("");
      return url + " " + file.lastModified() + " " + file.length();
    } catch (URISyntaxException e) {
      throw new IllegalStateException("Hive gave a malformed location for its configuration", e);
    }
  }
}
