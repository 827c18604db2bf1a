package io.unskew.remedy.outer;

import io.unskew.rewrite.lower.Edit;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.Wiring;
import io.unskew.plan.Join;
import io.unskew.plan.Shuffle;
import io.unskew.exec.AddedOperator;
import io.unskew.remedy.salt.task.CopyMarks;
import io.unskew.remedy.outer.task.UnmatchedCopies;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * Has an outer join say of each row whether it is a copy and whether it had a match, to an {@link
 * UnmatchedCopies} below it.
 */
public final class TrackCopies implements Edit {
  private final Shuffle join;
  private final List<Integer> markedInputs;
  private final Map<Byte, List<ExprNodeDesc>> expressions = new HashMap<>();
  private final List<String> names = new ArrayList<>();
  private final UnmatchedCopies tracker;

  public TrackCopies(Shuffle join, List<Integer> markedInputs, Path scratch, long maxSavedBytes) {
    this.join = join;
    this.markedInputs = markedInputs;
    JoinDesc desc = Join.of(join).desc();
    List<String> added =
        new ArrayList<>(
            Arrays.asList("unskew_copy_0", "unskew_copy_1", "unskew_row_0", "unskew_row_1"));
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
    tracker =
        new UnmatchedCopies(
            join.node().operator(),
            new UnmatchedCopies.Desc(desc.getOutputColumnNames(), added, scratch, maxSavedBytes));
  }

  private void add(byte side, String name, ExprNodeDesc column) {
    requireNonNull(expressions.get(side)).add(column);
    names.add(name);
  }

  @Override
  public List<AddedOperator<?>> operators() {
    return singletonList(tracker);
  }

  @Override
  public void apply() {
    MapJoinDesc desc = (MapJoinDesc) Join.of(join).desc();
    desc.setExprs(expressions);
    Map<Byte, List<Integer>> allColumns = new HashMap<>();
    expressions.forEach(
        (side, columns) ->
            allColumns.put(side, IntStream.range(0, columns.size()).boxed().collect(toList())));
    desc.setRetainList(allColumns);
    desc.setOutputColumnNames(names);
    ReduceWork work = (ReduceWork) join.node().mainWork();
    List<TableDesc> values = new ArrayList<>(work.getTagToValueDesc());
    markedInputs.forEach(input -> values.set(input, CopyMarks.describe(values.get(input))));
    work.setTagToValueDesc(values);
    Wiring.insertBelow(join.node().operator(), tracker);
  }
}
