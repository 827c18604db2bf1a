package io.unskew.hook;

import static java.util.Collections.emptySet;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.unskew.balance.AdminLimits;
import io.unskew.verdict.Rewrite;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.conf.HiveConf;

/** One of Unskew's settings: its name, its default, and the values that it takes. */
public final class Setting<T> {
  private static final List<Setting<?>> ALL = new ArrayList<>();

  public static final Setting<String> MODE = choice("unskew.mode", "on", "advise", "off");
  public static final Setting<Long> MIN_ROWS =
      number("unskew.min.rows", AdminLimits.DEFAULT_MIN_ROWS, Long.MAX_VALUE);
  public static final Setting<String> REMEDY =
      choice("unskew.remedy", "auto", "salt", "bypass", "split");
  public static final Setting<Set<Rewrite>> DISABLED = rewrites("unskew.disabled");
  public static final Setting<Boolean> SPLIT = flag("unskew.split", true);
  public static final Setting<Boolean> SPLIT_DISTRIBUTE_BY =
      flag("unskew.split.distribute.by", false);
  public static final Setting<Boolean> HASH_JOIN = flag("unskew.hash.join", true);
  public static final Setting<Long> PROBE_MILLIS =
      number("unskew.probe.timeout.ms", 2000, Long.MAX_VALUE);
  public static final Setting<Boolean> REPORT_ALL = flag("unskew.report.all", false);
  public static final Setting<Boolean> REPORT_LOADS = flag("unskew.report.loads", false);

  public static final Setting<Boolean> ENABLED = flag("unskew.admin.enabled", true);
  public static final Setting<Set<Rewrite>> DISABLED_FOR_ALL = rewrites("unskew.admin.disabled");
  public static final Setting<Boolean> LLAP_INSTALLED = flag("unskew.admin.llap.installed", false);
  public static final Setting<Long> MAX_PROBE_MILLIS =
      number("unskew.admin.max.probe.timeout.ms", 30_000, 3_600_000);
  public static final Setting<Long> MAX_HOT_KEYS =
      number("unskew.admin.max.hot.keys", 4096, 10_000);
  public static final Setting<Long> MAX_COPIES =
      number("unskew.admin.max.copies", 20_000_000, Long.MAX_VALUE);
  public static final Setting<Long> MAX_BROADCAST_BYTES =
      number("unskew.admin.max.broadcast.bytes", 32 << 20, 1 << 30);
  public static final Setting<Long> MAX_SAVED_BYTES =
      number("unskew.admin.max.saved.bytes", 1 << 30, 2_000_000_000);
  public static final Setting<Long> MAX_HASH_TABLE_BYTES =
      number("unskew.admin.max.hash.table.bytes", 256 << 20, Long.MAX_VALUE);

  private final String name;
  private final T fallback;
  private final String allowed;
  private final Function<String, Optional<T>> parser;

  /** A setting's value is not one that it takes. */
  static final class Malformed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private Malformed(String message) {
      super(message);
    }
  }

  private Setting(String name, T fallback, String allowed, Function<String, Optional<T>> parser) {
    this.name = name;
    this.fallback = fallback;
    this.allowed = allowed;
    this.parser = parser;
    ALL.add(this);
  }

  private static Setting<String> choice(String name, String... values) {
    return new Setting<>(
        name,
        values[0],
        "one of " + String.join(", ", values),
        text -> Arrays.stream(values).filter(text::equalsIgnoreCase).findFirst());
  }

  private static Setting<Boolean> flag(String name, boolean fallback) {
    return new Setting<>(
        name,
        fallback,
        "true or false",
        text -> Optional.of(text).filter(t -> t.matches("(?i)true|false")).map(Boolean::valueOf));
  }

  private static Setting<Long> number(String name, long fallback, long most) {
    return new Setting<>(
        name,
        fallback,
        "a whole number from 0 to " + most,
        text ->
            Optional.of(text)
                .filter(
                    t ->
                        t.matches("\\d{1,19}")
                            && new BigInteger(t).compareTo(BigInteger.valueOf(most)) <= 0)
                .map(Long::valueOf));
  }

  private static Setting<Set<Rewrite>> rewrites(String name) {
    return new Setting<>(
        name,
        emptySet(),
        "a list with commas, of "
            + Arrays.stream(Rewrite.values()).map(Rewrite::toString).collect(joining(", ")),
        Setting::parseRewrites);
  }

  private static Optional<Set<Rewrite>> parseRewrites(String text) {
    Set<String> names =
        Pattern.compile("[,\\s]+")
            .splitAsStream(text.toLowerCase(Locale.ROOT))
            .filter(each -> !each.isEmpty())
            .collect(toSet());
    Set<Rewrite> named =
        Arrays.stream(Rewrite.values())
            .filter(each -> names.contains(each.toString()))
            .collect(toSet());
    return Optional.of(named).filter(all -> all.size() == names.size());
  }

  public static List<Setting<?>> all() {
    return Collections.unmodifiableList(ALL);
  }

  public String name() {
    return name;
  }

  public T fallback() {
    return fallback;
  }

  /** Its value for a statement. An admin's setting is never taken from the user's session. */
  T in(HiveConf session) {
    String text =
        (name.startsWith("unskew.admin.") ? ServerSite.current() : session).getTrimmed(name);
    if (text == null) {
      return fallback;
    }
    return parser
        .apply(text)
        .orElseThrow(
            () ->
                new Malformed(
                    name
                        + " must be "
                        + allowed
                        + ", not '"
                        + text.replaceAll("\\p{Cntrl}", " ")
                        + "'"));
  }
}
