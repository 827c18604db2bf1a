package io.unskew.evidence;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.lib.Node;
import org.apache.hadoop.hive.ql.parse.ParseException;
import org.apache.hadoop.hive.ql.parse.ParseUtils;

/** A node of Hive's syntax tree, known by its text: the tokens' numbers differ between versions. */
final class QuerySyntax {
  private final Node node;

  private QuerySyntax(Node node) {
    this.node = node;
  }

  /** Empty if Hive's parser does not take the text on its own. */
  static Optional<QuerySyntax> parse(String sql, HiveConf conf) {
    try {
      return Optional.of(new QuerySyntax(ParseUtils.parse(sql, new Context(conf))));
    } catch (ParseException quotesTheStatement) {
      return Optional.empty();
    }
  }

  /** Whether its token is {@code TOK_} and then this pattern. */
  boolean is(String pattern) {
    return node.toString().matches("TOK_(" + pattern + ")");
  }

  String name() {
    return node.toString().replace("`", "").toLowerCase(Locale.ROOT);
  }

  List<QuerySyntax> children() {
    List<? extends Node> children = node.getChildren();
    return children == null
        ? emptyList()
        : children.stream().map(QuerySyntax::new).collect(toList());
  }

  QuerySyntax child(int index) {
    return children().get(index);
  }

  List<QuerySyntax> children(String pattern) {
    return children().stream().filter(child -> child.is(pattern)).collect(toList());
  }

  /** The children that are plain names, from a position on. */
  List<String> names(int from) {
    return children().stream()
        .skip(from)
        .filter(child -> !child.is(".*"))
        .map(QuerySyntax::name)
        .collect(toList());
  }
}
