package io.unskew.it.faults;

import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.security.HiveAuthenticationProvider;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAccessControlException;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizer;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizerFactory;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizerImpl;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthzContext;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthzPluginException;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthzSessionContext;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthzSessionContext.CLIENT_TYPE;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveMetastoreClientFactory;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveOperationType;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HivePrivilegeObject;
import org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd.SQLStdHiveAccessControllerWrapper;
import org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd.SQLStdHiveAuthorizationValidator;

/**
 * Hive's SQL standard authorizer, with the column rules that Ranger would add: {@code colin} may
 * not read the column {@code product}, {@code mary} sees it masked, and {@code fred} and {@code
 * ursula} see only some rows, hers by a function that the probe will not run.
 */
public final class PolicyAuthorizerFactory implements HiveAuthorizerFactory {
  public static final String TABLE = "guarded";

  @Override
  public HiveAuthorizer createHiveAuthorizer(
      HiveMetastoreClientFactory metastore,
      HiveConf conf,
      HiveAuthenticationProvider user,
      HiveAuthzSessionContext session)
      throws HiveAuthzPluginException {
    HiveAuthzSessionContext.Builder asServer = new HiveAuthzSessionContext.Builder(session);
    asServer.setClientType(CLIENT_TYPE.HIVESERVER2);
    SQLStdHiveAccessControllerWrapper grants =
        new SQLStdHiveAccessControllerWrapper(metastore, conf, user, asServer.build());
    return new HiveAuthorizerImpl(
        grants,
        new SQLStdHiveAuthorizationValidator(metastore, conf, user, grants, asServer.build()) {
          @Override
          public void checkPrivileges(
              HiveOperationType operation,
              List<HivePrivilegeObject> inputs,
              List<HivePrivilegeObject> outputs,
              HiveAuthzContext context)
              throws HiveAuthzPluginException, HiveAccessControlException {
            super.checkPrivileges(operation, inputs, outputs, context);
            if (user.getUserName().equals("colin")
                && inputs.stream()
                    .anyMatch(
                        table ->
                            isGuarded(table)
                                && table.getColumns() != null
                                && table.getColumns().contains("product"))) {
              throw new HiveAccessControlException("Permission denied: column product");
            }
          }

          @Override
          public boolean needTransform() {
            return true;
          }

          @Override
          public List<HivePrivilegeObject> applyRowFilterAndColumnMasking(
              HiveAuthzContext context, List<HivePrivilegeObject> tables) {
            return tables.stream()
                .filter(table -> isGuarded(table) && transform(table, user.getUserName()))
                .toList();
          }
        });
  }

  private static boolean isGuarded(HivePrivilegeObject table) {
    return TABLE.equals(table.getObjectName());
  }

  private static boolean transform(HivePrivilegeObject table, String user) {
    table.setCellValueTransformers(
        table.getColumns().stream()
            .map(
                column ->
                    user.equals("mary") && column.equals("product")
                        ? "concat('p', 100 + length(product))"
                        : column)
            .toList());
    switch (user) {
      case "fred" -> table.setRowFilterExpression("product <> 'best-seller'");
      case "ursula" -> table.setRowFilterExpression("reflect2(product, 'length') < 9");
      default -> {
        return user.equals("mary");
      }
    }
    return true;
  }
}
