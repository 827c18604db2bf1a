package io.unskew.cli.explain;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.runtime.CommonToken;
import org.antlr.runtime.TokenStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.HiveParser;
import org.apache.hadoop.hive.ql.parse.ParseDriver;
import org.apache.hadoop.hive.ql.parse.ParseException;
import org.apache.hadoop.hive.ql.parse.ParseResult;

/** A node of the tree that Hive's parser makes, together with the text that it was made from. */
record Syntax(ASTNode node, TokenStream tokens) {
  /** Empty if this Hive's grammar does not know the statement; the server's may be another. */
  static Optional<Syntax> parse(String sql) {
    try {
      ParseResult parsed = new ParseDriver().parse(sql);
      return Optional.of(new Syntax(parsed.getTree(), parsed.getTokenRewriteStream()));
    } catch (ParseException e) {
      return Optional.empty();
    }
  }

  boolean is(int... types) {
    return IntStream.of(types).anyMatch(type -> type == node.getType());
  }

  List<Syntax> children() {
    return IntStream.range(0, node.getChildCount()).mapToObj(this::at).toList();
  }

  Syntax at(int index) {
    return new Syntax((ASTNode) node.getChild(index), tokens);
  }

  Optional<Syntax> child(int... types) {
    return children().stream().filter(child -> child.is(types)).findFirst();
  }

  /** This node and all below it. */
  Stream<Syntax> descendants() {
    return descendantsUntil(unused -> false);
  }

  /** The same, but not what lies below a node that meets {@code stop}. */
  Stream<Syntax> descendantsUntil(Predicate<Syntax> stop) {
    return stop.test(this)
        ? Stream.of(this)
        : Stream.concat(
            Stream.of(this), children().stream().flatMap(child -> child.descendantsUntil(stop)));
  }

  /** In lower case; empty unless this is a call. */
  String functionName() {
    return is(HiveParser.TOK_FUNCTION, HiveParser.TOK_FUNCTIONSTAR, HiveParser.TOK_FUNCTIONDI)
        ? at(0).identifier()
        : "";
  }

  List<Syntax> arguments() {
    return children().stream()
        .skip(1)
        .filter(child -> !child.is(HiveParser.TOK_WINDOWSPEC))
        .toList();
  }

  String identifier() {
    return StringUtils.strip(node.getText(), "`").toLowerCase(Locale.ROOT);
  }

  /** The name of the column that this is, as in {@code name} or {@code t.name}. */
  Optional<String> columnName() {
    return is(HiveParser.TOK_TABLE_OR_COL, HiveParser.DOT)
        ? Optional.of(at(node.getChildCount() - 1).identifier())
        : Optional.empty();
  }

  /** Whether the two are the same expression, whatever their spacing. */
  boolean matches(Syntax other) {
    return node.toStringTree().equals(other.node.toStringTree());
  }

  /** False for the nodes that the parser invents, such as the SELECT around a UNION. */
  boolean isWritten() {
    return node.getTokenStartIndex() >= 0;
  }

  String text() {
    return textWith(Map.of());
  }

  /** Its text, with other text in the place of some nodes below it. */
  String textWith(Map<Syntax, String> replacements) {
    Map<Integer, Syntax> byStart = new HashMap<>();
    replacements
        .keySet()
        .forEach(replaced -> byStart.put(replaced.node.getTokenStartIndex(), replaced));
    StringBuilder text = new StringBuilder();
    for (int i = node.getTokenStartIndex(); isWritten() && i <= node.getTokenStopIndex(); i++) {
      Syntax replaced = byStart.get(i);
      if (replaced != null) {
        text.append(replacements.get(replaced));
        i = replaced.node.getTokenStopIndex();
      } else if (tokens.get(i).getType() != HiveParser.EOF) {
        text.append(originalText(i));
      }
    }
    return text.toString();
  }

  /** The lexer takes the backticks off a quoted name. */
  private String originalText(int index) {
    CommonToken token = (CommonToken) tokens.get(index);
    return token.getInputStream().substring(token.getStartIndex(), token.getStopIndex());
  }
}
