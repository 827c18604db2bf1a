package io.unskew.remedy;

import static java.util.Collections.emptyList;
import static java.util.Collections.emptyMap;
import static java.util.stream.Collectors.toSet;

import io.unskew.plan.Backtracking;
import io.unskew.plan.Expressions;
import io.unskew.plan.Join;
import io.unskew.plan.Shuffle;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;

/** Follows a join's columns through its tail, to tell which of them go with the key. */
public final class Origins {
  private enum Origin {
    /** The key, or a column of the dimension. */
    KEY,
    ROW
  }

  private final Map<Operator<?>, Map<String, Set<Origin>>> inputsByOperator = new HashMap<>();

  public Origins(Shuffle join, int streamed) {
    Map<String, Set<Origin>> columns = new HashMap<>();
    JoinDesc desc = Join.of(join).desc();
    Iterator<String> names = desc.getOutputColumnNames().iterator();
    for (Byte position : desc.getTagOrder()) {
      for (ExprNodeDesc column : desc.getExprs().getOrDefault(position, emptyList())) {
        boolean ofTheRow = position == streamed && !column.getExprString().startsWith("KEY.");
        if (names.hasNext()) {
          columns.put(names.next(), EnumSet.of(ofTheRow ? Origin.ROW : Origin.KEY));
        }
      }
    }
    follow(join.node().operator(), columns);
  }

  /** Whether these input columns of an operator tell both keys apart, and the rows of one key. */
  public boolean mixKeyAndRow(Operator<?> operator, Stream<String> columns) {
    return originsOf(columns, inputsByOperator.getOrDefault(operator, emptyMap())).size() > 1;
  }

  public static Stream<String> columnsOf(ExprNodeDesc expression) {
    return Expressions.columns(expression).map(ExprNodeColumnDesc::getColumn);
  }

  private void follow(Operator<?> parent, Map<String, Set<Origin>> columns) {
    for (Operator<?> child : parent.getChildOperators()) {
      inputsByOperator.put(child, columns);
      OperatorDesc desc = child.getConf();
      if (Backtracking.projects(desc)) {
        SelectDesc select = (SelectDesc) desc;
        Map<String, Set<Origin>> selected = new HashMap<>();
        for (int i = 0; i < select.getColList().size(); i++) {
          selected.put(
              select.getOutputColumnNames().get(i),
              originsOf(columnsOf(select.getColList().get(i)), columns));
        }
        follow(child, selected);
      } else {
        follow(child, columns);
      }
    }
  }

  private static Set<Origin> originsOf(Stream<String> names, Map<String, Set<Origin>> columns) {
    return names
        .flatMap(name -> columns.getOrDefault(name, EnumSet.of(Origin.ROW)).stream())
        .collect(toSet());
  }
}
