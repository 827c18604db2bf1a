package io.unskew.it.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Templates;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Prerequisites.class)
class RestrictedListIT {
  private static final String SETTING = "hive.conf.restricted.list";

  /** The template's list replaces Hive's own, so a missing entry would open a setting to users. */
  @Test
  void templateRestrictsAllThatThisHiveRestrictsByDefault() {
    String[] prefixes = Templates.site("hive-site-access.xml").get(SETTING).trim().split(",\\s*");
    assertThat(HiveConf.getConfVars(SETTING).getDefaultValue().split(","))
        .hasSizeGreaterThan(10)
        .allMatch(name -> Stream.of(prefixes).anyMatch(name::startsWith));
  }
}
