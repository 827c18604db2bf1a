package io.unskew.evidence;

import static java.util.stream.Collectors.toList;

import io.unskew.plan.ScanProgram;
import io.unskew.plan.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters.Converter;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.util.ReflectionUtils;

/** The stage of a {@link Pipeline} that runs one of Hive's own table functions. */
final class Exploder implements UnaryOperator<Pipeline.Receiver> {
  /** One row with a huge array must not fill the sample, nor the heap. */
  private static final int MOST_ROWS_OF_A_ROW = 256;

  private final Step.Explode step;
  private final GenericUDTF function;
  private final List<Converter> toSlots = new ArrayList<>();
  private Object[] row = {};
  private int made;

  Exploder(Step.Explode step, ScanProgram program) throws HiveException {
    this.step = step;
    this.function = ReflectionUtils.newInstance(step.function, null);
    StructObjectInspector output =
        function.initialize(
            ObjectInspectorFactory.getStandardStructObjectInspector(
                step.reads().stream().map(ScanProgram::slotName).collect(toList()),
                Pipeline.inspectors(program, step.reads())));
    List<ObjectInspector> ofSlots = Pipeline.inspectors(program, step.fills());
    for (int i = 0; i < ofSlots.size(); i++) {
      toSlots.add(
          ObjectInspectorConverters.getConverter(
              output.getAllStructFieldRefs().get(i).getFieldObjectInspector(), ofSlots.get(i)));
    }
  }

  @Override
  public Pipeline.Receiver apply(Pipeline.Receiver next) {
    Object[] arguments = new Object[step.reads().size()];
    Object[] nulls = new Object[toSlots.size()];
    function.setCollector(values -> emit((Object[]) values, next));
    return input -> {
      row = input;
      made = 0;
      Arrays.setAll(arguments, i -> input[step.reads().get(i)]);
      function.process(arguments);
      if (made == 0 && step.outer) {
        emit(nulls, next);
      }
    };
  }

  private void emit(Object[] values, Pipeline.Receiver next) throws HiveException {
    if (made++ < MOST_ROWS_OF_A_ROW) {
      for (int i = 0; i < toSlots.size(); i++) {
        row[step.fills().get(i)] = toSlots.get(i).convert(values[i]);
      }
      next.accept(row);
    }
  }
}
