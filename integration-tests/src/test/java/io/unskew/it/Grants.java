package io.unskew.it;

import java.util.List;
import org.apache.hadoop.hive.metastore.api.HiveObjectPrivilege;
import org.apache.hadoop.hive.metastore.api.HiveObjectRef;
import org.apache.hadoop.hive.metastore.api.HiveObjectType;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.PrivilegeBag;
import org.apache.hadoop.hive.metastore.api.PrivilegeGrantInfo;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** SQL standard privileges, given without an admin's session. */
public final class Grants {
  private Grants() {}

  public static void select(TestHive hive, List<String> tables, String... users)
      throws HiveException {
    PrivilegeBag grants = new PrivilegeBag();
    for (String user : users) {
      for (String table : tables) {
        grants.addToPrivileges(
            new HiveObjectPrivilege(
                new HiveObjectRef(HiveObjectType.TABLE, "default", table, null, null),
                user,
                PrincipalType.USER,
                new PrivilegeGrantInfo("SELECT", 0, "admin", PrincipalType.USER, false),
                "SQL"));
      }
    }
    Hive.get(hive.session().conf()).grantPrivileges(grants);
  }
}
