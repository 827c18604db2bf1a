<?xml version="1.0" encoding="UTF-8"?>
<!--
  A first roll-out: Unskew reports the joins that it would change, and changes none.
  Merge these properties into HiveServer2's hive-site.xml.
-->
<configuration>
  <!-- If the server already has hooks, keep them: this is a comma-separated list. Put Unskew last. -->
  <property>
    <name>hive.semantic.analyzer.hook</name>
    <value>io.unskew.hook.SkewJoinHook</value>
  </property>
  <!-- A session may still choose on or off for itself. -->
  <property>
    <name>unskew.mode</name>
    <value>advise</value>
  </property>
  <!-- Set to false to stop Unskew for everyone, from the next statement on. Needs no restart. -->
  <property>
    <name>unskew.admin.enabled</name>
    <value>true</value>
  </property>
  <!-- Publishes the unskew_* counters with Hive's own metrics. -->
  <property>
    <name>hive.server2.metrics.enabled</name>
    <value>true</value>
  </property>
</configuration>
