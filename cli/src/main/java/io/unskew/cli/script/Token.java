package io.unskew.cli.script;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A piece of SQL text, cut only as finely as is needed to find statements and their clauses. Hive's
 * own lexer cannot do this: it rejects {@code SET} values and variables.
 *
 * @param depth how many parentheses are open around it
 */
record Token(Kind kind, String text, int start, int depth) {
  enum Kind {
    COMMENT,
    QUOTED,
    UNCLOSED,
    WORD,
    SYMBOL
  }

  private static final Pattern TOKEN =
      Pattern.compile(
          """
            (?<COMMENT>  --[^\\n]*+ | /\\*.*?\\*/ )
          | (?<QUOTED>   '(?:[^'\\\\]++|\\\\.)*+' | "(?:[^"\\\\]++|\\\\.)*+" | `[^`]*+` )
          | (?<UNCLOSED> ['"`] | /\\* )
          | (?<WORD>     [\\w.]++ )
          | (?<SYMBOL>   \\S )
          """,
          Pattern.COMMENTS | Pattern.DOTALL);

  static List<Token> scan(String sql) {
    List<Token> tokens = new ArrayList<>();
    Matcher found = TOKEN.matcher(sql);
    int depth = 0;
    while (found.find()) {
      Kind kind =
          Stream.of(Kind.values())
              .filter(k -> found.group(k.name()) != null)
              .findFirst()
              .orElseThrow();
      depth -= found.group().equals(")") ? 1 : 0;
      tokens.add(new Token(kind, found.group(), found.start(), depth));
      depth += found.group().equals("(") ? 1 : 0;
    }
    return tokens;
  }

  /** The tokens that are not comments. */
  static List<Token> code(String sql) {
    return scan(sql).stream().filter(token -> token.kind != Kind.COMMENT).toList();
  }

  static List<Token> comments(String sql) {
    return scan(sql).stream().filter(token -> token.kind == Kind.COMMENT).toList();
  }

  /** The text with spaces in the place of some of its tokens. */
  static String blank(String sql, List<Token> unwanted) {
    StringBuilder text = new StringBuilder(sql);
    unwanted.forEach(
        token -> text.replace(token.start, token.end(), " ".repeat(token.text.length())));
    return text.toString();
  }

  int end() {
    return start + text.length();
  }

  boolean is(String... words) {
    return Stream.of(words).anyMatch(text::equalsIgnoreCase);
  }
}
