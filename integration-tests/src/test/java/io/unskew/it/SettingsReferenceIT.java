package io.unskew.it;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.hook.Setting;
import io.unskew.verdict.Rewrite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds the settings' reference page and the templates against the code. */
class SettingsReferenceIT {
  private static final Pattern ROW =
      Pattern.compile("(?m)^\\| `(unskew\\.[a-z.]+)` \\| `?([^`|]*?)`? ?\\|");

  private final Map<String, String> defaults =
      Setting.all().stream()
          .collect(
              toMap(Setting::name, setting -> setting.fallback().toString().replace("[]", "")));

  @Test
  void referenceListsEverySettingWithItsDefault() throws IOException {
    String page = Files.readString(Path.of(System.getProperty("root.dir"), "docs/settings.md"));
    assertThat(ROW.matcher(page).results().collect(toMap(row -> row.group(1), row -> row.group(2))))
        .isEqualTo(defaults);
  }

  @Test
  void productionTemplateShowsTheDefaults() {
    Map<String, String> own = Templates.site("hive-site-production.xml");
    own.keySet().removeIf(name -> !name.startsWith("unskew."));
    assertThat(own).isNotEmpty();
    assertThat(defaults).containsAllEntriesOf(own);
  }

  @Test
  void referenceListsEverySwitch() {
    assertThat(Path.of(System.getProperty("root.dir"), "docs/settings.md"))
        .content()
        .contains(Arrays.stream(Rewrite.values()).map(each -> "\n| `" + each + "` |").toList());
  }
}
