package io.unskew.remedy.ranges.task;

import static java.util.stream.Collectors.toList;

import io.unskew.exec.rows.RowCodec;
import io.unskew.hive.Aggregates;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/**
 * A window function whose value in one range of a partition depends on all the rows of other
 * ranges.
 */
public final class PrefixAggregate implements Serializable {
  private static final long serialVersionUID = 1L;

  /** How the other ranges' total goes into a row's value. */
  public enum Kind {
    /** A row's number or rank, to which the rows of earlier ranges are added. */
    NUMBER,
    /** An aggregate from the partition's start, which is merged with that of earlier ranges. */
    RUNNING,
    /** An aggregate of the whole partition, which takes the place of the range's own. */
    WHOLE
  }

  /** Its place among the window's functions. */
  final int place;

  final Kind kind;
  final TypeInfo type;

  /** For adding up rows, for merging totals, and for finishing them. */
  final GenericUDAFEvaluator evaluator;

  private final GenericUDAFEvaluator merging;
  private final GenericUDAFEvaluator finishing;

  /** Over the shuffled key and value. */
  final ArrayList<ExprNodeDesc> arguments;

  final TypeInfo partialType;

  public PrefixAggregate(int place, Kind kind, String aggregate, List<ExprNodeDesc> arguments)
      throws HiveException {
    this.place = place;
    this.kind = kind;
    // The window's own inspector does not survive Hive's copying of a union's branch.
    this.type =
        kind == Kind.NUMBER
            ? TypeInfoFactory.intTypeInfo
            : Aggregates.resultType(
                Aggregates.evaluator(aggregate, arguments),
                GenericUDAFEvaluator.Mode.COMPLETE,
                arguments);
    this.evaluator = Aggregates.evaluator(aggregate, arguments);
    this.merging = Aggregates.evaluator(aggregate, arguments);
    this.finishing = Aggregates.evaluator(aggregate, arguments);
    this.arguments = new ArrayList<>(arguments);
    this.partialType =
        Aggregates.resultType(
            Aggregates.evaluator(aggregate, arguments),
            GenericUDAFEvaluator.Mode.PARTIAL1,
            arguments);
  }

  ObjectInspector partialInspector() {
    return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(partialType);
  }

  Merger merger() throws HiveException {
    return new Merger(merging, partialInspector(), GenericUDAFEvaluator.Mode.PARTIAL2);
  }

  Merger finisher() throws HiveException {
    return new Merger(finishing, partialInspector(), GenericUDAFEvaluator.Mode.FINAL);
  }

  static RowCodec codecOf(PrefixAggregate[] functions) {
    return new RowCodec(
        Arrays.stream(functions).map(PrefixAggregate::partialInspector).collect(toList()));
  }
}
