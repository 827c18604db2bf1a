package io.unskew.hook;

import static java.util.stream.Collectors.toList;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;

/** Finds the settings that look like Unskew's and are none. Hive itself accepts any name. */
final class Typos {
  private Typos() {}

  /** A message for each, with the setting that was probably meant. */
  static Stream<String> in(Configuration settings) {
    List<String> known = Setting.all().stream().map(Setting::name).collect(toList());
    return settings.getValByRegex("(?i)^unskew[._]").keySet().stream()
        .filter(name -> !known.contains(name))
        .sorted()
        .map(
            name ->
                name.replaceAll("\\p{Cntrl}", " ")
                    + " is not a setting of Unskew, and has no effect; the nearest is "
                    + nearest(name.toLowerCase(Locale.ROOT), known));
  }

  @SuppressWarnings("deprecation") // Its successor is in a library that Hive 3 lacks.
  private static String nearest(String name, List<String> known) {
    return Collections.min(
        known, Comparator.comparingInt(each -> StringUtils.getLevenshteinDistance(each, name)));
  }
}
