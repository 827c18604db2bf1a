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

  private static final String GRAMMAR =
      """
        (?<COMMENT>  --[^\\n]*+ | (?m:^)[\\ \\t]*+\\#[^\\n]*+ | %1$s.*?\\*/ )
      | (?<QUOTED>   '(?:[^'\\\\]++|\\\\.)*+' | "(?:[^"\\\\]++|\\\\.)*+" | `[^`]*+` )
      | (?<UNCLOSED> ['"`] | %1$s )
      | (?<WORD>     [\\w.]++ )
      | (?<SYMBOL>   \\S )
      """;

  private static final Pattern IN_SQL = compile("/\\*");

  /** A path such as {@code /data/in/*} opens no comment. */
  private static final Pattern IN_A_COMMAND = compile("(?!)");

  private static final Pattern COMMAND =
      Pattern.compile("(?i)SET|RESET|ADD|LIST|DFS|SOURCE|RELOAD");

  private static Pattern compile(String commentOpener) {
    return Pattern.compile(GRAMMAR.formatted(commentOpener), Pattern.COMMENTS | Pattern.DOTALL);
  }

  static List<Token> scan(String sql) {
    List<Token> tokens = new ArrayList<>();
    for (int from = 0; from < sql.length(); ) {
      List<Token> statement = ofStatement(sql, from);
      tokens.addAll(statement);
      from = statement.isEmpty() ? sql.length() : statement.get(statement.size() - 1).end();
    }
    return tokens;
  }

  /**
   * The tokens from {@code from} to a semicolon, or else to the text's end. One of Beeline's own
   * commands, which begins with {@code !}, is a single word that ends with its line.
   */
  static List<Token> ofStatement(String text, int from) {
    List<Token> tokens = new ArrayList<>();
    Matcher found = IN_SQL.matcher(text).region(from, text.length()).useAnchoringBounds(false);
    boolean begun = false;
    int depth = 0;
    while (found.find()) {
      Kind kind =
          Stream.of(Kind.values())
              .filter(k -> found.group(k.name()) != null)
              .findFirst()
              .orElseThrow();
      depth -= found.group().equals(")") ? 1 : 0;
      Token token = new Token(kind, found.group(), found.start(), depth);
      depth += token.is("(") ? 1 : 0;
      if (!begun && token.is("!")) {
        tokens.add(
            new Token(
                Kind.WORD,
                text.substring(token.start, endOfLine(text, token.start)),
                token.start,
                0));
        break;
      }
      tokens.add(token);
      if (token.is(";")) {
        break;
      }
      if (!begun && kind != Kind.COMMENT) {
        begun = true;
        if (COMMAND.matcher(token.text).matches()) {
          found.usePattern(IN_A_COMMAND).region(token.end(), text.length());
        }
      }
      if (kind == Kind.UNCLOSED) {
        tokens.add(new Token(Kind.QUOTED, text.substring(token.end()), token.end(), depth));
        break;
      }
    }
    return tokens;
  }

  private static int endOfLine(String text, int from) {
    int end = text.indexOf('\n', from);
    return end < 0 ? text.length() : end;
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
    return blank(sql, 0, unwanted);
  }

  /** For a part of the text that the tokens are of, which begins at {@code offset}. */
  static String blank(String sql, int offset, List<Token> unwanted) {
    StringBuilder text = new StringBuilder(sql);
    unwanted.forEach(
        token ->
            text.replace(
                token.start - offset, token.end() - offset, " ".repeat(token.text.length())));
    return text.toString();
  }

  int end() {
    return start + text.length();
  }

  boolean is(String... words) {
    return Stream.of(words).anyMatch(text::equalsIgnoreCase);
  }
}
