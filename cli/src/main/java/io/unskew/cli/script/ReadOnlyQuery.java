package io.unskew.cli.script;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The query inside a statement, without the part that says where its rows go.
 *
 * @param with its leading comments and WITH clause, which Hive 3 allows only at the top
 */
public record ReadOnlyQuery(String with, String body) {
  /** One query, or one for each branch of a multi-table INSERT; none if there is no SELECT. */
  public static List<ReadOnlyQuery> in(SqlStatement statement) {
    String sql = statement.sql();
    List<Token> code = Token.code(sql);
    if (code.get(0).is("CREATE")) {
      return ofNewTable(statement).map(ReadOnlyQuery::in).orElse(List.of());
    }
    int first = code.get(0).is("WITH") ? endOfWith(code) : 0;
    if (first == code.size() || !(code.get(first).is("INSERT") || startsQuery(code, first))) {
      return List.of();
    }
    String with = sql.substring(0, code.get(first).start());
    int insert = nextInsert(code, first);
    if (insert == code.size()) {
      return List.of(new ReadOnlyQuery(with, sql.substring(with.length())));
    }

    List<Token> shared = code.subList(0, insert);
    List<ReadOnlyQuery> queries = new ArrayList<>();
    while (insert < code.size()) {
      int end = nextInsert(code, insert + 1);
      int select = find(code, insert, i -> startsQuery(code, i));
      if (select >= end) {
        return List.of();
      }
      List<Token> others = new ArrayList<>(code.subList(shared.size(), select));
      others.addAll(code.subList(end, code.size()));
      queries.add(
          new ReadOnlyQuery(with, Token.blank(sql, others).substring(with.length()).strip()));
      insert = end;
    }
    return queries;
  }

  /** The query of a CREATE TABLE AS, with the statement's comments. */
  static Optional<SqlStatement> ofNewTable(SqlStatement statement) {
    List<Token> code = Token.code(statement.sql());
    int as = find(code, 0, i -> code.get(i).is("AS") && startsQuery(code, i + 1));
    return Optional.of(as)
        .filter(at -> at < code.size())
        .map(at -> statement.as(Token.blank(statement.sql(), code.subList(0, at + 1))));
  }

  /** Selects from this query's rows, as the table {@code q}. What is in a subquery cannot write. */
  public String asSubquery() {
    return "(" + body + "\n) q";
  }

  private static int endOfWith(List<Token> code) {
    return find(
        code,
        1,
        i -> code.get(i - 1).is(")") && code.get(i - 1).depth() == 0 && !code.get(i).is(",", "AS"));
  }

  private static int nextInsert(List<Token> code, int from) {
    return find(code, from, i -> code.get(i).is("INSERT"));
  }

  private static boolean startsQuery(List<Token> code, int at) {
    return code.stream()
        .skip(at)
        .dropWhile(token -> token.is("("))
        .limit(1)
        .anyMatch(token -> token.is("SELECT", "FROM", "WITH"));
  }

  /** The index of the next such token outside all parentheses, or the end. */
  private static int find(List<Token> code, int from, IntPredicate wanted) {
    return IntStream.range(from, code.size())
        .filter(i -> code.get(i).depth() == 0)
        .filter(wanted)
        .findFirst()
        .orElse(code.size());
  }
}
