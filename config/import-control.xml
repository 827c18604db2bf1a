<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN" "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- Which of Unskew's packages may import which. The nearest rule that matches an import decides. -->
<import-control pkg="io.unskew" strategyOnMismatch="allowed">
  <!-- A package may import only those that are listed after it, and its own nested classes. -->
  <subpackage name="cli">
    <allow pkg="io.unskew.cli.user"/>
    <disallow pkg="io.unskew"/>
    <file name="Unskew">
      <allow pkg="io.unskew.cli"/>
    </file>
    <subpackage name="compare">
      <allow pkg="io.unskew.cli.compare"/>
      <allow pkg="io.unskew.cli.command"/>
      <allow pkg="io.unskew.cli.script"/>
      <allow pkg="io.unskew.cli.hive"/>
      <allow pkg="io.unskew.cli.report"/>
      <allow pkg="io.unskew.cli.terminal"/>
    </subpackage>
    <subpackage name="demo">
      <allow pkg="io.unskew.cli.sandbox"/>
      <allow pkg="io.unskew.cli.data"/>
      <allow pkg="io.unskew.cli.report"/>
      <allow pkg="io.unskew.cli.terminal"/>
      <allow pkg="io.unskew.embedded"/>
    </subpackage>
    <subpackage name="doctor">
      <allow pkg="io.unskew.cli.doctor"/>
      <allow pkg="io.unskew.cli.command"/>
      <allow pkg="io.unskew.cli.hive"/>
      <allow pkg="io.unskew.cli.report"/>
      <allow pkg="io.unskew.cli.terminal"/>
    </subpackage>
    <subpackage name="explain">
      <allow pkg="io.unskew.cli.explain"/>
      <allow pkg="io.unskew.cli.command"/>
      <allow pkg="io.unskew.cli.script"/>
      <allow pkg="io.unskew.cli.hive"/>
      <allow pkg="io.unskew.cli.report"/>
      <allow pkg="io.unskew.cli.terminal"/>
    </subpackage>
    <subpackage name="audit">
      <allow pkg="io.unskew.cli.audit"/>
      <allow pkg="io.unskew.cli.report"/>
      <allow pkg="io.unskew.cli.terminal"/>
    </subpackage>
    <subpackage name="command">
      <allow pkg="io.unskew.cli.sandbox"/>
      <allow pkg="io.unskew.cli.hive"/>
      <allow pkg="io.unskew.cli.report"/>
      <allow pkg="io.unskew.cli.terminal"/>
    </subpackage>
    <subpackage name="sandbox">
      <allow pkg="io.unskew.cli.data"/>
      <allow pkg="io.unskew.cli.script"/>
      <allow pkg="io.unskew.cli.hive"/>
      <allow pkg="io.unskew.cli.terminal"/>
      <allow pkg="io.unskew.embedded"/>
    </subpackage>
    <subpackage name="data">
      <allow pkg="io.unskew.cli.hive"/>
      <allow pkg="io.unskew.embedded"/>
    </subpackage>
    <subpackage name="script">
      <allow pkg="io.unskew.cli.report"/>
      <allow pkg="io.unskew.cli.terminal"/>
      <allow pkg="io.unskew.cli.hive"/>
    </subpackage>
    <subpackage name="hive">
      <allow pkg="io.unskew.cli.hive"/>
    </subpackage>
    <subpackage name="report">
      <allow pkg="io.unskew.cli.terminal"/>
    </subpackage>
    <subpackage name="terminal"/>
    <subpackage name="user"/>
  </subpackage>
  <!-- The optimizer, from the top down: a package may import only those that are listed after it. -->
  <subpackage name="rule">
    <allow pkg="io\.unskew\.(rule|edit|sample|evidence|plan|runtime|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
  </subpackage>
  <subpackage name="edit">
    <allow pkg="io\.unskew\.(edit|sample|evidence|plan|runtime|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
  </subpackage>
  <subpackage name="sample">
    <allow pkg="io\.unskew\.(sample|evidence|plan|runtime|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
  </subpackage>
  <subpackage name="evidence">
    <allow pkg="io\.unskew\.(evidence|plan|runtime|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
  </subpackage>
  <subpackage name="plan">
    <allow pkg="io\.unskew\.(plan|runtime|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
  </subpackage>
  <subpackage name="runtime">
    <disallow pkg="io\.unskew\.runtime\.[a-z]+" regex="true"/>
    <allow pkg="io\.unskew\.(runtime|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
    <subpackage name="bypass">
      <allow pkg="io.unskew.runtime.join"/>
    </subpackage>
    <subpackage name="join">
      <allow pkg="io.unskew.runtime.block"/>
      <allow pkg="io.unskew.runtime.tail"/>
    </subpackage>
    <subpackage name="window">
      <allow class="io.unskew.runtime.route.Salt"/>
    </subpackage>
  </subpackage>
  <subpackage name="hive">
    <allow pkg="io\.unskew\.(hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
  </subpackage>
  <subpackage name="balance">
    <allow pkg="io\.unskew\.(balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
    <disallow pkg="org.apache.hadoop"/>
    <disallow pkg="org.apache.hive"/>
    <disallow pkg="org.apache.tez"/>
  </subpackage>
  <subpackage name="verdict">
    <allow pkg="io.unskew.verdict"/>
    <disallow pkg="io.unskew"/>
    <disallow pkg="org.apache.hadoop"/>
    <disallow pkg="org.apache.hive"/>
    <disallow pkg="org.apache.tez"/>
  </subpackage>
</import-control>
