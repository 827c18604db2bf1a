package io.unskew.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** It lives here because reading SQL literals needs all of Hive on the class path. */
class HintParserTest {
  @Test
  void readsTablesColumnsAndValues() {
    List<Hint> hints =
        new HintParser(
                "SELECT /*\r\n skewJoin( `o`(a, b)(('it\\'s, (x)', -1L), (\"y\", null)), p ) */ 1")
            .hints();

    assertThat(hints).extracting(hint -> hint.table).containsExactly("o", "p");
    assertThat(hints.get(0).columns).containsExactly("a", "b");
    assertThat(hints.get(0).values)
        .containsExactly(List.of("it's, (x)", "-1"), Arrays.asList("y", null));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT '/* SKEWJOIN(o) */'",
        "-- /* SKEWJOIN(o) */\nSELECT 1",
        "/* no SKEWJOIN(o) here */"
      })
  void textThatOnlyLooksLikeAHintIsNone(String sql) {
    HintParser parsed = new HintParser(sql);

    assertThat(parsed.hints()).isEmpty();
    assertThat(parsed.problems()).isEmpty();
  }

  @Test
  void aProblemQuotesNoValue() {
    assertThat(new HintParser("/* SKEWJOIN(o(k)(('private' 'too'))) */").problems())
        .singleElement()
        .asString()
        .contains("closing bracket")
        .doesNotContain("private");
  }

  @Test
  void refusesMoreKeysThanTheLimit() {
    String keys = String.join(",", Collections.nCopies(HintParser.MOST_VALUES + 1, "(1)"));

    assertThat(new HintParser("/* SKEWJOIN(o(k)(" + keys + ")) */").problems())
        .singleElement()
        .asString()
        .contains("more than 1000 keys");
  }

  @Test
  void aLongLiteralDoesNotOverflowTheStack() {
    assertThat(new HintParser("SELECT '" + "x\\'".repeat(200_000) + "' /* SKEWJOIN(o) */").hints())
        .hasSize(1);
  }
}
