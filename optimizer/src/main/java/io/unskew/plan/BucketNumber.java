package io.unskew.plan;

import static java.util.Collections.singletonList;

import io.unskew.hive.HiveCompat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/**
 * The column that Hive puts into the key of a shuffle that writes the buckets of dynamic
 * partitions. It stands for a value that the sink computes from its bucket columns.
 */
public final class BucketNumber {
  private BucketNumber() {}

  /** It follows the partition columns. */
  public static OptionalInt placeInKeyOf(ReduceSinkDesc sink) {
    List<ExprNodeDesc> key = HiveCompat.keyColumns(sink);
    int place = HiveCompat.partitionColumns(sink).size();
    return hasBucketColumns(sink) && place < key.size() && isTheStandIn(key.get(place))
        ? OptionalInt.of(place)
        : OptionalInt.empty();
  }

  public static boolean hasBucketColumns(ReduceSinkDesc sink) {
    return sink.getBucketCols() != null && !sink.getBucketCols().isEmpty();
  }

  /** Hive 3 has a constant there, and Hive 4 a function of its own. */
  private static boolean isTheStandIn(ExprNodeDesc column) {
    return column instanceof ExprNodeConstantDesc
        ? "_bucket_number".equals(((ExprNodeConstantDesc) column).getValue())
        : column instanceof ExprNodeGenericFuncDesc
            && ((ExprNodeGenericFuncDesc) column)
                .getGenericUDF()
                .getClass()
                .getSimpleName()
                .equals("GenericUDFBucketNumber");
  }

  /** The expressions on which a sink's key depends. */
  static List<ExprNodeDesc> inputsOfKeyOf(ReduceSinkDesc sink) {
    List<ExprNodeDesc> inputs = new ArrayList<>(HiveCompat.keyColumns(sink));
    placeInKeyOf(sink)
        .ifPresent(
            place -> {
              inputs.remove(place);
              inputs.addAll(sink.getBucketCols());
            });
    return inputs;
  }

  /** A sink's key, in expressions that a sample can evaluate. */
  static List<ExprNodeDesc> spelledOutInKeyOf(PlanNode sink) {
    ReduceSinkDesc desc = sink.sinkDesc();
    List<ExprNodeDesc> key = new ArrayList<>(HiveCompat.keyColumns(desc));
    placeInKeyOf(desc)
        .ifPresent(
            place -> {
              ExprNodeDesc hash =
                  call(
                      HiveCompat.hasTheNewerHash(sink.operator()) ? "murmur_hash" : "hash",
                      desc.getBucketCols());
              ExprNodeDesc positive =
                  call("&", Arrays.asList(hash, new ExprNodeConstantDesc(Integer.MAX_VALUE)));
              ExprNodeDesc bucket =
                  call(
                      "%", Arrays.asList(positive, new ExprNodeConstantDesc(desc.getNumBuckets())));
              key.set(place, call("concat", singletonList(bucket)));
            });
    return key;
  }

  private static ExprNodeDesc call(String function, List<ExprNodeDesc> arguments) {
    try {
      return ExprNodeGenericFuncDesc.newInstance(
          FunctionRegistry.getFunctionInfo(function).getGenericUDF(),
          function,
          new ArrayList<>(arguments));
    } catch (SemanticException e) {
      throw new IllegalStateException("This Hive has no function " + function, e);
    }
  }
}
