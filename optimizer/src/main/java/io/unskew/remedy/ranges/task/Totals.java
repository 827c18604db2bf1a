package io.unskew.remedy.ranges.task;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AggregationBuffer;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;
import org.apache.hadoop.io.BytesWritable;

/**
 * Adds serialized rows to the partial aggregates of a window's {@link PrefixAggregate} functions.
 */
final class Totals {
  private final PrefixAggregate[] functions;
  private final Arguments arguments;
  private final List<ObjectInspector> partials = new ArrayList<>();

  Totals(RangeRouter window, Configuration conf) throws HiveException {
    functions = window.carried;
    arguments =
        new Arguments(
            Arrays.stream(functions).map(function -> function.arguments).collect(toList()),
            window,
            conf);
    for (int i = 0; i < functions.length; i++) {
      partials.add(
          functions[i].evaluator.init(
              GenericUDAFEvaluator.Mode.PARTIAL1, arguments.inspectorsOf(i)));
    }
  }

  /** One partial aggregate for each function. */
  @SuppressWarnings("deprecation") // Hive's evaluators take no other type of buffer.
  final class Sum {
    private final AggregationBuffer[] buffers = new AggregationBuffer[functions.length];

    Sum() throws HiveException {
      for (int i = 0; i < buffers.length; i++) {
        buffers[i] = functions[i].evaluator.getNewAggregationBuffer();
      }
    }

    void add(BytesWritable key, BytesWritable value) throws HiveException {
      arguments.read(key, value);
      for (int i = 0; i < buffers.length; i++) {
        functions[i].evaluator.iterate(buffers[i], arguments.of(i));
      }
    }

    /** As standard writable objects. */
    Object[] partials() throws HiveException {
      Object[] results = new Object[buffers.length];
      for (int i = 0; i < results.length; i++) {
        results[i] =
            ObjectInspectorUtils.copyToStandardObject(
                functions[i].evaluator.terminatePartial(buffers[i]),
                partials.get(i),
                ObjectInspectorCopyOption.WRITABLE);
      }
      return results;
    }
  }
}
