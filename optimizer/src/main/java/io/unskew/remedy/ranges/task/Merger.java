package io.unskew.remedy.ranges.task;

import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AggregationBuffer;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters.Converter;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;
import org.jspecify.annotations.Nullable;

/** Merges partial aggregates of one function. Its evaluator must serve nothing else. */
@SuppressWarnings("deprecation") // Hive's evaluators take no other type of buffer.
final class Merger {
  final ObjectInspector result;

  private final GenericUDAFEvaluator evaluator;
  private final AggregationBuffer buffer;
  private final Converter toWritable;

  Merger(GenericUDAFEvaluator evaluator, ObjectInspector partial, GenericUDAFEvaluator.Mode mode)
      throws HiveException {
    this.evaluator = evaluator;
    this.result = evaluator.init(mode, new ObjectInspector[] {partial});
    this.buffer = evaluator.getNewAggregationBuffer();
    // A minimum or maximum is a Java object.
    this.toWritable =
        ObjectInspectorConverters.getConverter(
            result,
            ObjectInspectorUtils.getStandardObjectInspector(
                result, ObjectInspectorCopyOption.WRITABLE));
  }

  /** As a standard writable object, which is valid until the next call. */
  @Nullable Object merge(@Nullable Object one, @Nullable Object other) throws HiveException {
    return toWritable.convert(evaluate(one, other));
  }

  private @Nullable Object evaluate(@Nullable Object one, @Nullable Object other)
      throws HiveException {
    evaluator.reset(buffer);
    evaluator.merge(buffer, one);
    evaluator.merge(buffer, other);
    return evaluator.evaluate(buffer);
  }

  /** As a standard writable object, which the caller may keep. */
  @Nullable Object mergeToKeep(@Nullable Object one, @Nullable Object other) throws HiveException {
    return ObjectInspectorUtils.copyToStandardObject(
        evaluate(one, other), result, ObjectInspectorCopyOption.WRITABLE);
  }
}
