package io.unskew.cli.hive;

import io.unskew.cli.user.UserError;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;

/** Lets Hive's driver use the ticket that {@code kinit} left. */
public final class KerberosLogin {
  private static final Pattern PRINCIPAL = Pattern.compile(";\\s*principal\\s*=");

  private KerberosLogin() {}

  /**
   * Does nothing unless the URL names a server's principal. Beeline learns of Kerberos from the
   * cluster's core-site.xml, which this command does not read. Without that, the driver would not
   * look for a ticket.
   */
  public static void prepareFor(String url) {
    if (!PRINCIPAL.matcher(url).find()) {
      return;
    }
    // Java ignores the variable that kinit obeys.
    Optional.ofNullable(System.getenv("KRB5_CONFIG"))
        .ifPresent(file -> System.setProperty("java.security.krb5.conf", file));
    Configuration conf = new Configuration();
    conf.set("hadoop.security.authentication", "kerberos");
    boolean hasATicket;
    try {
      UserGroupInformation.setConfiguration(conf);
      hasATicket = UserGroupInformation.getLoginUser().hasKerberosCredentials();
    } catch (IOException | IllegalArgumentException e) {
      throw new UserError(
          "cannot log in with Kerberos: " + ExceptionUtils.getRootCause(e).getMessage(), e);
    }
    if (!hasATicket) {
      throw new UserError(
          "the server needs Kerberos, and no valid ticket was found in a file: run kinit -c FILE, and set KRB5CCNAME to that file");
    }
  }
}
