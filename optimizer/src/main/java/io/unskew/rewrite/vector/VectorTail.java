package io.unskew.rewrite.vector;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.unskew.exec.hashjoin.BatchJoinDesc;
import io.unskew.exec.hashjoin.JoinedBatch;
import io.unskew.exec.vectortail.BatchColumns;
import io.unskew.exec.vectortail.RowByRow;
import io.unskew.exec.vectortail.ToRows;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.Vectors;
import io.unskew.hive.Wiring;
import io.unskew.plan.Backtracking;
import io.unskew.plan.Expressions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatchCtx;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.PlanUtils;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.SelectDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * A vectorized copy of the first operators that follow a join. Where an operator cannot take
 * batches, a {@link ToRows} ends the copy, and the operators from there on stay Hive's own.
 *
 * <pre>
 *   join - select(a * b, upper(c)) - group by - sink
 *                    =&gt;
 *   join - columns - Row-Mode Expressions(upper(c)) - select(a * b, that) - group by - Batches To Rows - sink
 * </pre>
 */
final class VectorTail {
  private final ReduceWork scratch = new ReduceWork("Tail");

  /** By their descriptors, which the operators keep when they are vectorized. */
  private final IdentityHashMap<OperatorDesc, Operator<?>> originals = new IdentityHashMap<>();

  private final IdentityHashMap<OperatorDesc, ComputedColumns> computed = new IdentityHashMap<>();

  /** The columns of the copies whose originals' children run row by row. */
  private final IdentityHashMap<OperatorDesc, List<ExprNodeColumnDesc>> ends =
      new IdentityHashMap<>();

  private final Map<Operator<?>, Operator<?>> heirs = new LinkedHashMap<>();

  private VectorTail() {}

  /**
   * Leaves {@code join} and its tail as they are.
   *
   * @param filters the conditions that the joined rows have yet to pass
   */
  static Optional<VectorTail> of(
      Operator<?> join, BatchJoinDesc layout, List<ExprNodeDesc> filters, HiveConf conf)
      throws HiveException, IOException {
    if (!layout.columnTypes().stream().allMatch(JoinedBatch::holds)
        || !filters.stream().allMatch(filter -> InBatches.canCompute(new FilterDesc(filter, false)))
        || !InBatches.continueBelow(join)) {
      return Optional.empty();
    }
    VectorTail tail = new VectorTail();
    tail.copyJoin(join, layout, filters);
    return tail.vectorize(layout.columnTypes(), conf) ? Optional.of(tail) : Optional.empty();
  }

  Operator<?> root() {
    return scratch.getReducer();
  }

  VectorizedRowBatchCtx batchContext() {
    return scratch.getVectorizedRowBatchCtx();
  }

  /** For each copy, the operator of Hive's that emits the same rows. */
  Map<Operator<?>, Operator<?>> originalsByCopy() {
    Map<Operator<?>, Operator<?>> all = new LinkedHashMap<>();
    for (Operator<?> copy : operators()) {
      if (originals.containsKey(copy.getConf())) {
        all.put(copy, originals.get(copy.getConf()));
      }
    }
    return all;
  }

  /**
   * For each of Hive's operators whose children are to stay, the one that is to feed them instead.
   */
  Map<Operator<?>, Operator<?>> heirs() {
    return heirs;
  }

  private List<Operator<?>> operators() {
    List<Operator<?>> all = new ArrayList<>(singletonList(root()));
    all.addAll(Wiring.below(root()));
    return all;
  }

  /** A select that names the batch's columns as the join does, and then its filters. */
  private void copyJoin(Operator<?> join, BatchJoinDesc layout, List<ExprNodeDesc> filters) {
    List<TypeInfo> types = layout.columnTypes();
    List<ExprNodeDesc> used =
        Arrays.stream(layout.usedColumns)
            .mapToObj(place -> column("KEY." + BatchJoinDesc.columnName(place), types.get(place)))
            .collect(toList());
    SelectDesc naming = new SelectDesc(used, layout.original.getOutputColumnNames());
    List<ExprNodeColumnDesc> columns = columnsOf(naming);
    Operator<?> last = Wiring.beside(join, naming);
    scratch.setReducer(last);
    for (ExprNodeDesc filter : filters) {
      Operator<?> next = Wiring.beside(join, new FilterDesc(filter.clone(), false));
      Wiring.connect(withComputedColumns(last, columns, next), next);
      last = next;
    }
    copyChildren(join, last, columns);
  }

  private void copyChildren(
      Operator<?> original, Operator<?> copy, List<ExprNodeColumnDesc> columns) {
    originals.put(copy.getConf(), original);
    if (!InBatches.continueBelow(original)) {
      ends.put(copy.getConf(), columns);
      return;
    }
    for (Operator<?> child : original.getChildOperators()) {
      Operator<?> next = Wiring.beside(child, Wiring.copyOfDesc(child));
      List<ExprNodeColumnDesc> emitted = columnsOf(child, columns);
      Operator<?> parent = withComputedColumns(copy, columns, next);
      Wiring.connect(parent, next);
      if (child.getConf() instanceof MapJoinDesc) {
        HiveCompat.shareNoHashTable(next.getConf());
        Wiring.copySmallSides(child, next);
      }
      copyChildren(child, next, emitted);
    }
  }

  /**
   * Returns the operator that {@code next} is to follow: {@code parent}, or a select that adds
   * columns for it.
   */
  private Operator<?> withComputedColumns(
      Operator<?> parent, List<ExprNodeColumnDesc> columns, Operator<?> next) {
    ComputedColumns added = new ComputedColumns(next.getConf(), "computed" + computed.size() + "_");
    if (added.isEmpty()) {
      return parent;
    }
    SelectDesc room = added.makeRoomBeside(columns);
    Operator<?> select = Wiring.beside(parent, room);
    computed.put(room, added);
    Wiring.connect(parent, select);
    return select;
  }

  private static List<ExprNodeColumnDesc> columnsOf(
      Operator<?> operator, List<ExprNodeColumnDesc> ofItsParent) {
    OperatorDesc desc = operator.getConf();
    if (Backtracking.projects(desc)) {
      return columnsOf((SelectDesc) desc);
    }
    if (desc instanceof MapJoinDesc) {
      MapJoinDesc join = (MapJoinDesc) desc;
      List<ExprNodeDesc> values =
          Arrays.stream(join.getTagOrder())
              .flatMap(side -> join.getExprs().getOrDefault(side, emptyList()).stream())
              .collect(toList());
      return columnsOf(new SelectDesc(values, join.getOutputColumnNames()));
    }
    return desc instanceof GroupByDesc
        ? HiveCompat.columns(operator).stream()
            .map(each -> column(each.getInternalName(), each.getType()))
            .collect(toList())
        : ofItsParent;
  }

  private static List<ExprNodeColumnDesc> columnsOf(SelectDesc select) {
    return IntStream.range(0, select.getColList().size())
        .mapToObj(
            i ->
                column(
                    select.getOutputColumnNames().get(i), select.getColList().get(i).getTypeInfo()))
        .collect(toList());
  }

  static ExprNodeColumnDesc column(String name, TypeInfo type) {
    return new ExprNodeColumnDesc(type, name, null, false);
  }

  /** Lets Hive's vectorizer take the copy for a reducer whose key holds all the columns. */
  private boolean vectorize(List<TypeInfo> types, HiveConf conf) throws HiveException, IOException {
    List<FieldSchema> fields = new ArrayList<>();
    types.forEach(
        type ->
            fields.add(
                new FieldSchema(BatchJoinDesc.columnName(fields.size()), type.getTypeName(), "")));
    scratch.setKeyDesc(HiveCompat.keyTable(fields));
    scratch.setTagToValueDesc(
        new ArrayList<>(singletonList(PlanUtils.getReduceValueTableDesc(new ArrayList<>()))));
    if (!Vectors.vectorize(scratch, conf)
        || !operators().stream().allMatch(Vectors::keepsRowsInBatches)) {
      return false;
    }
    if (originalsByCopy().size() != originals.size()) {
      throw new IllegalStateException("The vectorizer gave an operator another descriptor");
    }
    for (Operator<?> copy : operators()) {
      ComputedColumns added = computed.get(copy.getConf());
      if (added != null) {
        Wiring.insertBelow(copy, new RowByRow(copy, added.describe(Vectors.placesOfColumns(copy))));
      }
      List<ExprNodeColumnDesc> emitted = ends.get(copy.getConf());
      if (emitted != null) {
        Operator<?> original = requireNonNull(originals.get(copy.getConf()));
        boolean onlyHivesCode =
            Wiring.below(original).stream()
                .map(Operator::getConf)
                .noneMatch(desc -> Expressions.taskDependentCalls(desc).findAny().isPresent());
        ToRows rows =
            new ToRows(
                copy, new BatchColumns(emitted, Vectors.placesOfColumns(copy)), !onlyHivesCode);
        Wiring.connect(copy, rows);
        heirs.put(original, rows);
      }
    }
    return true;
  }
}
