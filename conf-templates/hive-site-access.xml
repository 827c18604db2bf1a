<?xml version="1.0" encoding="UTF-8"?>
<!--
  Which of Unskew's settings a session may SET.
  Merge these properties into HiveServer2's hive-site.xml.
-->
<configuration>
  <!-- With SQL standard or Ranger authorization, lets a session set all but the admin's settings.
       If the server already has a value, join the two with |. -->
  <property>
    <name>hive.security.authorization.sqlstd.confwhitelist.append</name>
    <value>unskew\.(?!admin\.).*</value>
  </property>
  <!-- Unskew never reads an admin's setting from a session; the first entry makes the attempt an
       error. A value here replaces Hive's default list, so the other entries are the defaults of
       Hive 3.1 to 4.2. If the server already has a value, add only the first entry to it. -->
  <property>
    <name>hive.conf.restricted.list</name>
    <value>
      unskew.admin.,
      bonecp.,
      hadoop.bin.path,
      hikari.,
      hikaricp.,
      hive.distcp.privileged.doAs,
      hive.driver.parallel.compilation.global.limit,
      hive.druid.broker.address.default,
      hive.druid.coordinator.address.default,
      hive.hook.proto.base-directory,
      hive.iceberg.allow.datafiles.in.table.location.only,
      hive.privilege.synchronizer,
      hive.query.max.length,
      hive.rewrite.data.policy,
      hive.security.authenticator.manager,
      hive.security.authorization.enabled,
      hive.security.authorization.manager,
      hive.security.metastore.authenticator.manager,
      hive.security.metastore.authorization.manager,
      hive.server2.authentication.ldap.,
      hive.server2.csrf.filter.enabled,
      hive.server2.graceful.stop.timeout,
      hive.server2.service.users,
      hive.server2.xsrf.filter.enabled,
      hive.spark.client.channel.log.level,
      hive.spark.client.connect.timeout,
      hive.spark.client.rpc.max.size,
      hive.spark.client.rpc.sasl.mechanisms,
      hive.spark.client.rpc.server.address,
      hive.spark.client.rpc.server.port,
      hive.spark.client.rpc.threads,
      hive.spark.client.secret.bits,
      hive.spark.client.server.connect.timeout,
      hive.users.in.admin.role,
      hive.zookeeper.ssl.keystore.,
      hive.zookeeper.ssl.truststore.,
      spark.home,
      yarn.bin.path
    </value>
  </property>
</configuration>
