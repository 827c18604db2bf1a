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
  <subpackage name="driver">
    <allow pkg="io\.unskew\.(driver|pass|remedy|rewrite|evidence|plan|exec|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
  </subpackage>
  <subpackage name="pass">
    <allow pkg="io\.unskew\.(pass|remedy|rewrite|evidence|plan|exec|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
  </subpackage>
  <subpackage name="remedy">
    <allow pkg="io\.unskew\.(remedy|rewrite|evidence|plan|exec|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
    <subpackage name="[a-z]+" regex="true">
      <subpackage name="task">
        <allow pkg="io\.unskew\.(remedy\.[a-z]+\.task|exec|hive|balance|verdict)" regex="true"/>
        <disallow pkg="io.unskew"/>
      </subpackage>
    </subpackage>
  </subpackage>
  <subpackage name="rewrite">
    <allow pkg="io\.unskew\.(rewrite|evidence|plan|exec|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
    <subpackage name="verify">
      <disallow class="io.unskew.verdict.Rewrite"/>
      <disallow pkg="io.unskew.rewrite.lower"/>
    </subpackage>
  </subpackage>
  <subpackage name="evidence">
    <allow pkg="io\.unskew\.(evidence|plan|exec|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
  </subpackage>
  <subpackage name="plan">
    <allow pkg="io\.unskew\.(plan|exec|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
  </subpackage>
  <subpackage name="exec">
    <allow pkg="io\.unskew\.(exec|hive|balance|verdict)" regex="true"/>
    <disallow pkg="io.unskew"/>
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
