package io.unskew.rewrite.vector;

import static java.util.stream.Collectors.toList;

import io.unskew.exec.vectortail.BatchColumns;
import io.unskew.exec.vectortail.RowByRow;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.Backtracking;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;

/**
 * The expressions of one operator that a {@link RowByRow} computes for it, as further columns of
 * its batches.
 */
final class ComputedColumns {
  private final String prefix;
  private final List<ExprNodeDesc> expressions = new ArrayList<>();
  private final List<ExprNodeColumnDesc> columns = new ArrayList<>();

  /**
   * Takes the expressions whose vectorized code differs out of {@code desc}, and leaves columns in
   * their place.
   */
  ComputedColumns(OperatorDesc desc, String prefix) {
    this.prefix = prefix;
    if (desc instanceof FilterDesc) {
      FilterDesc filter = (FilterDesc) desc;
      if (!SameInVectors.holdsForFilter(filter.getPredicate())) {
        filter.setPredicate(take(filter.getPredicate()));
      }
    } else if (Backtracking.projects(desc)) {
      takeFrom(((SelectDesc) desc).getColList());
    } else if (desc instanceof GroupByDesc) {
      takeFrom(HiveCompat.keys((GroupByDesc) desc));
      HiveCompat.aggregations((GroupByDesc) desc)
          .forEach(each -> takeFrom(HiveCompat.parameters(each)));
    }
  }

  private void takeFrom(List<ExprNodeDesc> values) {
    for (int i = 0; i < values.size(); i++) {
      if (!SameInVectors.holdsForValue(values.get(i))) {
        values.set(i, take(values.get(i)));
      }
    }
  }

  private ExprNodeDesc take(ExprNodeDesc expression) {
    expressions.add(expression);
    columns.add(VectorTail.column(prefix + columns.size(), expression.getTypeInfo()));
    return columns.get(columns.size() - 1);
  }

  boolean isEmpty() {
    return expressions.isEmpty();
  }

  /**
   * A select that adds a NULL for each, for which the vectorizer sets a column of the batch aside.
   */
  SelectDesc makeRoomBeside(List<ExprNodeColumnDesc> others) {
    List<ExprNodeDesc> values = new ArrayList<>(others);
    columns.forEach(column -> values.add(new ExprNodeConstantDesc(column.getTypeInfo(), null)));
    return new SelectDesc(
        values,
        Stream.concat(others.stream(), columns.stream())
            .map(ExprNodeColumnDesc::getColumn)
            .collect(toList()));
  }

  /** Takes the places of that select's columns in the batch. */
  RowByRow.Desc describe(Map<String, Integer> places) {
    for (ExprNodeColumnDesc column : columns) {
      if (Collections.frequency(places.values(), places.get(column.getColumn())) != 1) {
        throw new IllegalStateException("The vectorizer gave two values one column");
      }
    }
    return new RowByRow.Desc(
        expressions,
        expressions.stream()
            .map(each -> new BatchColumns(InBatches.columnsOf(each), places))
            .collect(toList()),
        new BatchColumns(columns, places));
  }
}
