package io.unskew.cli.script;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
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
public record Syntax(ASTNode node, TokenStream tokens) {
  /** The statement's own node. */
  static Optional<Syntax> ofStatement(String sql) {
    return parse(sql).map(tree -> tree.node.getToken() == null ? tree.at(0) : tree);
  }

  /** Empty if this Hive's grammar does not know the statement; the server's may be another. */
  public static Optional<Syntax> parse(String sql) {
    try {
      ParseResult parsed = new ParseDriver().parse(sql);
      return Optional.of(new Syntax(parsed.getTree(), parsed.getTokenRewriteStream()));
    } catch (ParseException e) {
      return Optional.empty();
    }
  }

  public boolean is(int... types) {
    return IntStream.of(types).anyMatch(type -> type == node.getType());
  }

  public List<Syntax> children() {
    return IntStream.range(0, node.getChildCount()).mapToObj(this::at).toList();
  }

  public Syntax at(int index) {
    return new Syntax((ASTNode) node.getChild(index), tokens);
  }

  /** This node and all below it. */
  public Stream<Syntax> descendants() {
    return Stream.concat(Stream.of(this), children().stream().flatMap(Syntax::descendants));
  }

  /** In lower case; empty unless this is a call. */
  public String functionName() {
    return is(HiveParser.TOK_FUNCTION, HiveParser.TOK_FUNCTIONSTAR, HiveParser.TOK_FUNCTIONDI)
        ? at(0).identifier()
        : "";
  }

  public List<Syntax> arguments() {
    return children().stream().skip(1).toList();
  }

  public String identifier() {
    return StringUtils.strip(node.getText(), "`").toLowerCase(Locale.ROOT);
  }

  public String text() {
    return IntStream.rangeClosed(Math.max(0, node.getTokenStartIndex()), node.getTokenStopIndex())
        .filter(index -> tokens.get(index).getType() != HiveParser.EOF)
        .mapToObj(this::originalText)
        .collect(joining());
  }

  /** The first child of this type. */
  Optional<Syntax> child(int type) {
    return children().stream().filter(child -> child.is(type)).findFirst();
  }

  /** Where its text begins in the statement. */
  int start() {
    return ((CommonToken) tokens.get(node.getTokenStartIndex())).getStartIndex();
  }

  int end() {
    return ((CommonToken) tokens.get(node.getTokenStopIndex())).getStopIndex() + 1;
  }

  /** The lexer takes the backticks off a quoted name. */
  private String originalText(int index) {
    CommonToken token = (CommonToken) tokens.get(index);
    return token.getInputStream().substring(token.getStartIndex(), token.getStopIndex());
  }
}
