package io.unskew.cli.script;

import io.unskew.cli.user.UserError;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Fills in {@code ${...}} from the session. The server would do so too, but only after the command
 * has judged what the statement does; and it passes over a variable that has no value.
 */
record Variables(Function<String, Optional<String>> session, Map<String, String> environment) {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}$=\\s]+)}");

  /** Hive's own limit on variables inside variables. */
  private static final int DEEPEST = 40;

  String expand(String sql) {
    String text = sql;
    for (int depth = 0; depth < DEEPEST; depth++) {
      String expanded = expandOnce(text);
      if (expanded.equals(text)) {
        return text;
      }
      text = expanded;
    }
    throw new UserError("a variable refers to itself");
  }

  private String expandOnce(String sql) {
    List<Token> comments = Token.comments(sql);
    return VARIABLE
        .matcher(sql)
        .replaceAll(
            use -> {
              boolean inComment =
                  comments.stream()
                      .anyMatch(c -> c.start() <= use.start() && use.start() < c.end());
              return Matcher.quoteReplacement(inComment ? use.group() : valueOf(use.group(1)));
            });
  }

  private String valueOf(String name) {
    String kind = StringUtils.substringBefore(name, ":");
    String bare = name.substring(name.indexOf(':') + 1);
    String advice =
        switch (kind) {
          case "env" -> "set the environment variable " + bare;
          case "system" -> "add SET " + name + "=VALUE to the file";
          case "hiveconf" -> "pass --hiveconf " + bare + "=VALUE";
          default -> "pass --hivevar " + bare + "=VALUE";
        };
    return Optional.ofNullable(name.startsWith("env:") ? environment.get(bare) : null)
        .or(() -> session.apply(name.contains(":") ? name : "hivevar:" + name))
        .orElseThrow(() -> new UserError("${" + name + "} has no value: " + advice));
  }
}
