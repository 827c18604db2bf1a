<?xml version="1.0" encoding="UTF-8"?>
<!--
  Production: Unskew evens out skewed joins. The limits shown are the defaults.
  Merge these properties into HiveServer2's hive-site.xml.
-->
<configuration>
  <!-- If the server already has hooks, keep them: this is a comma-separated list. Put Unskew last. -->
  <property>
    <name>hive.semantic.analyzer.hook</name>
    <value>io.unskew.hook.SkewJoinHook</value>
  </property>
  <property>
    <name>unskew.mode</name>
    <value>on</value>
  </property>
  <!-- Set to false to stop Unskew for everyone, from the next statement on. Needs no restart. -->
  <property>
    <name>unskew.admin.enabled</name>
    <value>true</value>
  </property>
  <!-- Set to true only when every LLAP daemon has the same jar. -->
  <property>
    <name>unskew.admin.llap.installed</name>
    <value>false</value>
  </property>
  <!-- The longest that a session may let a stage wait for its sample. -->
  <property>
    <name>unskew.admin.max.probe.timeout.ms</name>
    <value>30000</value>
  </property>
  <!-- The most rows that salting may add to one join as copies. -->
  <property>
    <name>unskew.admin.max.copies</name>
    <value>20000000</value>
  </property>
  <!-- The most dimension data that a bypass may plan to hold in a task. -->
  <property>
    <name>unskew.admin.max.broadcast.bytes</name>
    <value>33554432</value>
  </property>
  <!-- Publishes the unskew_* counters with Hive's own metrics. -->
  <property>
    <name>hive.server2.metrics.enabled</name>
    <value>true</value>
  </property>
</configuration>
