package io.unskew.rule;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.RowCounts;
import io.unskew.hive.Vectors;
import io.unskew.hive.Wiring;
import io.unskew.plan.Expressions;
import io.unskew.plan.Join;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.runtime.KeyFormat;
import io.unskew.runtime.join.BatchJoin;
import io.unskew.runtime.join.BatchJoinDesc;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.ReduceSinkOperator;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatchCtx;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.PlanUtils;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.SelectDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** Gives a {@link BatchJoin} its own copy of the operators that follow Hive's join. */
final class TailCopy {
  private final BatchJoin<?> join;
  private final Shuffle original;

  /** By their descriptors, which the operators keep when they are vectorized. */
  private final IdentityHashMap<OperatorDesc, Operator<?>> originals = new IdentityHashMap<>();

  /** Also describes to the join the rows that it reads, and those that the copy expects. */
  TailCopy(BatchJoin<?> join, JoinShape shape, HiveConf conf) throws HiveException, IOException {
    this.join = join;
    this.original = shape.join;
    BatchJoinDesc desc = join.getConf();
    desc.kind = shape.kind();
    desc.key = shape.join.keyFormat();
    desc.bigValueTypes = KeyFormat.typesOf(shape.bigSink().sinkDesc().getValueSerializeInfo());
    desc.dimensionValueTypes =
        KeyFormat.typesOf(shape.dimensionSink().sinkDesc().getValueSerializeInfo());
    desc.usedColumns = outputColumns(shape);
    desc.keepsOrderOfMatches = shape.join.writes().compressByOrder();
    desc.rowsOfATurn = desc.keepsOrderOfMatches ? shape.rowsOfATurn(conf) : 1;
    ReduceWork scratch = new ReduceWork("Tail");
    scratch.setReducer(copyTail(desc));
    desc.vectorized = vectorize(scratch, desc.columnTypes(), conf);
    desc.batchContext =
        desc.vectorized ? scratch.getVectorizedRowBatchCtx() : plainBatch(desc.columnTypes());
    Wiring.connect(join, scratch.getReducer());
    for (Operator<?> copy : copies()) {
      if (copy.getConf() instanceof ReduceSinkDesc) {
        HiveCompat.hashLike(originalOf(copy), copy);
      } else if (copy.getConf() instanceof GroupByDesc) {
        HiveCompat.setLeastReduction((GroupByDesc) copy.getConf(), HiveSettings.NEVER_GIVE_UP);
      }
    }
  }

  /** For a copy that runs instead of the original. */
  void replaceTheOriginal() {
    for (Operator<?> copy : copies()) {
      Operator<?> model = originalOf(copy);
      RowCounts.inherit(model, copy);
      // Other tasks of the statement hold this descriptor, and learn of files by it.
      if (copy instanceof FileSinkOperator) {
        ((FileSinkOperator) copy).setConf((FileSinkDesc) model.getConf());
      }
    }
  }

  /** For a copy that runs in another vertex, on some of the rows. */
  void runBesideTheOriginal(HiveConf conf) throws IOException {
    Wiring.below(join)
        .forEach(copy -> HiveCompat.setOperatorId(copy, copy.getOperatorId() + "_HOT"));
    for (Operator<?> copy : copies()) {
      RowCounts.countApart(originalOf(copy), copy, conf);
      if (copy.getConf() instanceof FileSinkDesc) {
        HiveCompat.leaveCommitToTheOriginal(copy);
      }
    }
  }

  /** The operators that stand for one of Hive's. */
  private List<Operator<?>> copies() {
    List<Operator<?>> copies = new ArrayList<>(singletonList(join));
    copies.addAll(Wiring.below(join));
    copies.removeIf(copy -> !originals.containsKey(copy.getConf()));
    if (copies.size() != originals.size()) {
      throw new IllegalStateException("The vectorizer gave an operator another descriptor");
    }
    return copies;
  }

  private Operator<?> originalOf(Operator<?> copy) {
    return requireNonNull(originals.get(copy.getConf()));
  }

  /** For each output column of the join, its place in the batch. */
  private static int[] outputColumns(JoinShape shape) {
    List<String> big = inputColumns(shape.bigSink());
    List<String> dimension = inputColumns(shape.dimensionSink());
    IntStream.Builder places = IntStream.builder();
    for (Byte position : Join.of(shape.join).desc().getTagOrder()) {
      boolean isBig = position == shape.big.position();
      for (ExprNodeDesc column :
          Join.of(shape.join).desc().getExprs().getOrDefault(position, emptyList())) {
        int place = (isBig ? big : dimension).indexOf(((ExprNodeColumnDesc) column).getColumn());
        if (place < 0) {
          throw new IllegalStateException("The join reads a column that its sink does not write");
        }
        places.add(isBig ? place : big.size() + place);
      }
    }
    return places.build().toArray();
  }

  private static List<String> inputColumns(PlanNode sink) {
    return Stream.of(HiveCompat.keyNames(sink.sinkDesc()), HiveCompat.valueNames(sink.sinkDesc()))
        .flatMap(List::stream)
        .collect(toList());
  }

  /** A select that names the batch's columns as the join does, its residual filters, its tail. */
  private Operator<?> copyTail(BatchJoinDesc desc) {
    Operator<?> copy = Wiring.copy(original.node().operator());
    Iterator<Operator<?>> models = original.consumer().tail().iterator();
    Wiring.below(copy).forEach(operator -> originals.put(operator.getConf(), models.next()));
    JoinDesc copied = (JoinDesc) copy.getConf();
    List<TypeInfo> types = desc.columnTypes();
    List<ExprNodeDesc> columns =
        Arrays.stream(desc.usedColumns)
            .mapToObj(
                c ->
                    new ExprNodeColumnDesc(
                        types.get(c), "KEY." + BatchJoinDesc.columnName(c), null, false))
            .collect(toList());
    Operator<?> root = Wiring.beside(copy, new SelectDesc(columns, copied.getOutputColumnNames()));
    Operator<?> last = root;
    for (ExprNodeDesc residual : Expressions.filtersOf(copied)) {
      Operator<?> filter = Wiring.beside(copy, new FilterDesc(residual, false));
      Wiring.connect(last, filter);
      last = filter;
    }
    // The rows of Hive's join are those that have passed its residual filters.
    originals.put(last.equals(root) ? desc : last.getConf(), original.node().operator());
    for (Operator<?> child : copy.getChildOperators()) {
      Wiring.connect(last, child);
    }
    return root;
  }

  /** Lets Hive's vectorizer take the copy for a reducer whose key holds all the columns. */
  private static boolean vectorize(ReduceWork scratch, List<TypeInfo> types, HiveConf conf)
      throws HiveException, IOException {
    if (!Stream.concat(Stream.of(scratch.getReducer()), Wiring.below(scratch.getReducer()).stream())
        .allMatch(operator -> SameInVectors.holdsFor(operator.getConf()))) {
      return false;
    }
    List<FieldSchema> fields = new ArrayList<>();
    types.forEach(
        type ->
            fields.add(
                new FieldSchema(BatchJoinDesc.columnName(fields.size()), type.getTypeName(), "")));
    scratch.setKeyDesc(HiveCompat.keyTable(fields));
    scratch.setTagToValueDesc(
        new ArrayList<>(singletonList(PlanUtils.getReduceValueTableDesc(new ArrayList<>()))));

    boolean nativeSinks =
        Wiring.below(scratch.getReducer()).stream()
            .filter(ReduceSinkOperator.class::isInstance)
            .map(ReduceSinkOperator.class::cast)
            .allMatch(SameInVectors::holdsNatively);
    return Vectors.vectorize(scratch, nativeSinks ? conf : HiveSettings.withoutNativeSinks(conf));
  }

  private static VectorizedRowBatchCtx plainBatch(List<TypeInfo> types) {
    String[] names =
        IntStream.range(0, types.size()).mapToObj(BatchJoinDesc::columnName).toArray(String[]::new);
    return new VectorizedRowBatchCtx(
        names, types.toArray(new TypeInfo[0]), null, null, 0, 0, null, new String[0], null);
  }
}
