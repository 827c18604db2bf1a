package io.unskew.remedy.outer;

import static java.util.Collections.emptyList;
import static java.util.Objects.requireNonNull;

import io.unskew.hive.HiveCompat;
import io.unskew.plan.Join;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.remedy.outer.task.UnmatchedCopies;
import io.unskew.remedy.salt.task.CopyMarks;
import io.unskew.rewrite.Finisher;
import io.unskew.rewrite.JoinColumns;
import io.unskew.rewrite.QueryContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * Has an outer join say of each row whether it is a copy and whether it had a match, to an {@link
 * UnmatchedCopies} below it.
 */
final class TrackCopies {
  private final Shuffle join;
  private final List<Integer> markedInputs;
  private final Map<Byte, List<ExprNodeDesc>> expressions = new HashMap<>();
  private final List<String> names = new ArrayList<>();
  private final List<String> added =
      new ArrayList<>(
          Arrays.asList("unskew_copy_0", "unskew_copy_1", "unskew_row_0", "unskew_row_1"));

  TrackCopies(Shuffle join, List<Integer> markedInputs) {
    this.join = join;
    this.markedInputs = markedInputs;
    JoinDesc desc = Join.of(join).desc();
    Iterator<String> own = desc.getOutputColumnNames().iterator();
    for (byte side : desc.getTagOrder()) {
      List<ExprNodeDesc> ofSide = new ArrayList<>(desc.getExprs().getOrDefault(side, emptyList()));
      ofSide.forEach(column -> names.add(own.next()));
      expressions.put(side, ofSide);
      boolean marked = markedInputs.contains((int) side);
      add(
          side,
          added.get(side),
          marked
              ? new ExprNodeColumnDesc(
                  TypeInfoFactory.longTypeInfo, "VALUE." + CopyMarks.COLUMN, "", false)
              : new ExprNodeConstantDesc(TypeInfoFactory.longTypeInfo, null));
      add(side, added.get(2 + side), new ExprNodeConstantDesc(true));
      // Two keys' rows may look alike in all other columns.
      ReduceSinkDesc sink = join.inputs().get(side).sinks().get(0).sinkDesc();
      for (int column = 0; marked && column < HiveCompat.keyNames(sink).size(); column++) {
        added.add("unskew_key_" + added.size());
        add(
            side,
            added.get(added.size() - 1),
            new ExprNodeColumnDesc(
                join.keyFormat().types[column], HiveCompat.keyNames(sink).get(column), "", false));
      }
    }
  }

  private void add(byte side, String name, ExprNodeDesc column) {
    requireNonNull(expressions.get(side)).add(column);
    names.add(name);
  }

  Finisher finisher(QueryContext query) {
    PlanNode node = join.node();
    List<TableDesc> values = new ArrayList<>(((ReduceWork) node.mainWork()).getTagToValueDesc());
    markedInputs.forEach(input -> values.set(input, CopyMarks.describe(values.get(input))));
    UnmatchedCopies.Desc desc =
        new UnmatchedCopies.Desc(
            Join.of(join).desc().getOutputColumnNames(),
            added,
            query.scratch,
            query.limits.maxSavedBytes);
    return new Finisher(
        Finisher.Kind.UNMATCHED_ROWS,
        node.operator(),
        new UnmatchedCopies(node.operator(), desc),
        Optional.of(new JoinColumns(values, expressions, names)));
  }
}
