package io.unskew.it.servers;

import io.unskew.embedded.EmbeddedServer;
import io.unskew.it.TestHive;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.SecureIOUtils;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.kerby.kerberos.kerb.KrbException;
import org.apache.kerby.kerberos.kerb.client.KrbClient;

/**
 * A key distribution center in this JVM. All services run as {@code hive}, who is thus HDFS's
 * superuser.
 */
final class Kerberos {
  static final String SERVICE = "hive/localhost@EXAMPLE.COM";
  private static final String WEB = "HTTP/localhost@EXAMPLE.COM";
  static final String CONFIGURATION = "java.security.krb5.conf";

  private final Path home = Files.createTempDirectory(Path.of("").toAbsolutePath(), "kdc");
  private final File keytab = home.resolve("all.keytab").toFile();
  private final MiniKdc kdc = new MiniKdc(MiniKdc.createConf(), home.toFile());

  /** Logs this JVM in as the service. */
  Kerberos(String... users) throws Exception {
    kdc.start();
    kdc.createPrincipal(keytab, TestHive.with(users, "hive/localhost", "HTTP/localhost"));
    Configuration conf = new Configuration();
    site().forEach(conf::set);
    // A node manager loads this class, which without Hadoop's native code refuses to load once
    // security is on.
    Class.forName(SecureIOUtils.class.getName());
    UserGroupInformation.setConfiguration(conf);
    UserGroupInformation.loginUserFromKeytab(SERVICE, keytab.getPath());
  }

  /** The file by which another JVM finds the realm; empty if none has been started. */
  static Optional<String> configuration() {
    return Optional.ofNullable(System.getProperty(CONFIGURATION));
  }

  /** For HDFS, YARN and Hive. */
  Map<String, String> site() {
    Map<String, String> site =
        TestHive.settings(
            "hadoop.security.authentication=kerberos",
            "hadoop.proxyuser.hive.hosts=*",
            "hadoop.proxyuser.hive.users=*",
            "dfs.permissions.enabled=true",
            "dfs.block.access.token.enable=true",
            "ignore.secure.ports.for.testing=true",
            "dfs.web.authentication.kerberos.principal=" + WEB,
            "dfs.web.authentication.kerberos.keytab=" + keytab,
            // With security on, the shuffle service needs Hadoop's native code too.
            "tez.runtime.optimize.local.fetch=true",
            "hive.server2.authentication=KERBEROS");
    for (String daemon : List.of("dfs.namenode", "dfs.datanode")) {
      site.put(daemon + ".kerberos.principal", SERVICE);
      site.put(daemon + ".keytab.file", keytab.getPath());
    }
    for (String daemon :
        List.of(
            "yarn.resourcemanager", "yarn.nodemanager", "hive.server2.authentication.kerberos")) {
      site.put(daemon + ".principal", SERVICE);
      site.put(daemon + ".keytab", keytab.getPath());
    }
    return site;
  }

  Connection connect(String user, EmbeddedServer server) throws IOException, InterruptedException {
    PrivilegedExceptionAction<Connection> connect = () -> server.connect(user);
    return UserGroupInformation.loginUserFromKeytabAndReturnUGI(user, keytab.getPath())
        .doAs(connect);
  }

  /** Does what {@code kinit} does, and returns the file for {@code KRB5CCNAME}. */
  Path ticketOf(String user) throws KrbException {
    KrbClient client = new KrbClient(kdc.getKrb5conf().getParentFile());
    client.init();
    Path cache = home.resolve(user + ".ticket");
    client.storeTicket(client.requestTgt(user + "@" + kdc.getRealm(), keytab), cache.toFile());
    return cache;
  }
}
