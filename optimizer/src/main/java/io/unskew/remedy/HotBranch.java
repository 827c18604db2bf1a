package io.unskew.remedy;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.Wiring;
import io.unskew.plan.Expressions;
import io.unskew.plan.PlanNode;
import io.unskew.plan.ShuffleJoin;
import io.unskew.task.HotKeyJoin;
import io.unskew.task.HotKeyJoinDesc;
import io.unskew.task.KeyFormat;
import io.unskew.task.Shortcut;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.tez.TezTask;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatchCtx;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.optimizer.physical.PhysicalContext;
import org.apache.hadoop.hive.ql.optimizer.physical.Vectorizer;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.PlanUtils;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.SelectDesc;
import org.apache.hadoop.hive.ql.plan.TezWork;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** Builds a {@link HotKeyJoin} with its own copy of the operators that follow the real join. */
final class HotBranch {
  private static final String ID_SUFFIX = "_HOT";

  private HotBranch() {}

  static HotKeyJoin build(
      BypassShape shape, KeyFormat key, int hottestHash, long maxBytes, int reducers, HiveConf conf)
      throws HiveException, IOException {
    HotKeyJoinDesc desc = new HotKeyJoinDesc();
    desc.kind = shape.kind();
    desc.broadcastFrom = shape.broadcasts ? shape.dimension.work().getName() : null;
    desc.maxBytes = maxBytes;
    desc.key = key;
    desc.hottestHash = hottestHash;
    desc.shortcut = Shortcut.around(shape.big.operator()).orElse(null);
    desc.bigValueTypes = KeyFormat.typesOf(shape.big.sinkDesc().getValueSerializeInfo());
    desc.dimensionValueTypes =
        KeyFormat.typesOf(shape.dimension.sinkDesc().getValueSerializeInfo());
    desc.taskIndexOffset = shape.join.writesFiles() ? reducers : 0;
    desc.usedColumns = outputColumns(shape);
    desc.explain(
        desc.kind.name().toLowerCase(Locale.ROOT) + " join of the hot keys, with no shuffle");

    ReduceWork scratch = new ReduceWork("Hot Branch");
    scratch.setReducer(copyTail(shape.join, desc));
    desc.vectorized = vectorize(scratch, desc.columnTypes(), conf);
    desc.batchContext =
        desc.vectorized ? scratch.getVectorizedRowBatchCtx() : plainBatch(desc.columnTypes());

    HotKeyJoin hotJoin = new HotKeyJoin(shape.join.node().operator(), desc);
    Wiring.connect(hotJoin, scratch.getReducer());
    for (Operator<?> operator : Wiring.below(hotJoin)) {
      HiveCompat.setOperatorId(operator, operator.getOperatorId() + ID_SUFFIX);
      if (operator.getConf() instanceof FileSinkDesc) {
        HiveCompat.leaveCommitToTheOriginal(operator);
      } else if (operator.getConf() instanceof ReduceSinkDesc) {
        HiveCompat.hashLike(originalOf(operator, shape.join), operator);
      }
    }
    return hotJoin;
  }

  /** The sinks of a tail all lead to different vertices. */
  private static Operator<?> originalOf(Operator<?> sink, ShuffleJoin join) {
    return join.tail().stream()
        .filter(operator -> operator.getConf() instanceof ReduceSinkDesc)
        .filter(operator -> operator.getReduceOutputName().equals(sink.getReduceOutputName()))
        .findFirst()
        .get();
  }

  static Operator<?> copyOf(Operator<?> sink) {
    Operator<?> copy = Wiring.copy(sink);
    HiveCompat.setOperatorId(copy, sink.getOperatorId() + ID_SUFFIX);
    return copy;
  }

  /** For each output column of the join, its place in the hot join's batch. */
  private static int[] outputColumns(BypassShape shape) {
    List<String> big = inputColumns(shape.big);
    List<String> dimension = inputColumns(shape.dimension);
    IntStream.Builder places = IntStream.builder();
    for (Byte position : shape.join.desc().getTagOrder()) {
      boolean isBig = position == shape.bigPosition;
      for (ExprNodeDesc column : shape.join.desc().getExprs().getOrDefault(position, emptyList())) {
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
  private static Operator<?> copyTail(ShuffleJoin join, HotKeyJoinDesc desc) {
    Operator<?> copy = Wiring.copy(join.node().operator());
    JoinDesc copied = (JoinDesc) copy.getConf();
    List<TypeInfo> types = desc.columnTypes();
    List<ExprNodeDesc> columns =
        Arrays.stream(desc.usedColumns)
            .mapToObj(
                c ->
                    new ExprNodeColumnDesc(
                        types.get(c), "KEY." + HotKeyJoinDesc.columnName(c), null, false))
            .collect(toList());
    Operator<?> root = Wiring.beside(copy, new SelectDesc(columns, copied.getOutputColumnNames()));
    Operator<?> last = root;
    for (ExprNodeDesc residual : Expressions.filtersOf(copied)) {
      Operator<?> filter = Wiring.beside(copy, new FilterDesc(residual, false));
      Wiring.connect(last, filter);
      last = filter;
    }
    for (Operator<?> child : copy.getChildOperators()) {
      Wiring.connect(last, child);
    }
    return root;
  }

  /** Lets Hive's vectorizer take the branch for a reducer whose key holds all the columns. */
  private static boolean vectorize(ReduceWork scratch, List<TypeInfo> types, HiveConf conf)
      throws HiveException, IOException {
    if (!Wiring.below(scratch.getReducer()).stream()
        .allMatch(operator -> SameInVectors.holdsFor(operator.getConf()))) {
      return false;
    }
    List<FieldSchema> fields = new ArrayList<>();
    types.forEach(
        type ->
            fields.add(
                new FieldSchema(HotKeyJoinDesc.columnName(fields.size()), type.getTypeName(), "")));
    scratch.setKeyDesc(
        PlanUtils.getReduceKeyTableDesc(
            fields,
            String.join("", Collections.nCopies(types.size(), "+")),
            String.join("", Collections.nCopies(types.size(), "a"))));
    scratch.setTagToValueDesc(
        new ArrayList<>(singletonList(PlanUtils.getReduceValueTableDesc(new ArrayList<>()))));
    TezWork dag = new TezWork("hot branch");
    dag.add(scratch);
    TezTask task = new TezTask();
    task.setWork(dag);
    // The original sinks run row by row. Native ones would send some keys to other reducers.
    new Vectorizer()
        .resolve(
            new PhysicalContext(
                HiveSettings.withoutNativeSinks(conf),
                null,
                new Context(conf),
                new ArrayList<>(singletonList(task)),
                null));
    return scratch.getVectorMode();
  }

  private static VectorizedRowBatchCtx plainBatch(List<TypeInfo> types) {
    String[] names =
        IntStream.range(0, types.size())
            .mapToObj(HotKeyJoinDesc::columnName)
            .toArray(String[]::new);
    return new VectorizedRowBatchCtx(
        names, types.toArray(new TypeInfo[0]), null, null, 0, 0, null, new String[0], null);
  }
}
