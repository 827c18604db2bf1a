package io.unskew.exec.vectortail;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedBatchUtil;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** Some columns of a batch, under the names by which row-mode operators know them. */
public final class BatchColumns implements Serializable {
  private static final long serialVersionUID = 1L;

  final String[] names;
  final TypeInfo[] types;
  final int[] places;

  public BatchColumns(List<ExprNodeColumnDesc> columns, Map<String, Integer> placesByName) {
    names = columns.stream().map(ExprNodeColumnDesc::getColumn).toArray(String[]::new);
    types = columns.stream().map(ExprNodeColumnDesc::getTypeInfo).toArray(TypeInfo[]::new);
    places =
        Arrays.stream(names)
            .mapToInt(name -> requireNonNull(placesByName.get(name), name))
            .toArray();
  }

  /** Describes a row of such columns as it comes out of one of Hive's joins. */
  public static ObjectInspector inspectorOf(List<ExprNodeColumnDesc> columns) {
    return inspectorOf(
        columns.stream().map(ExprNodeColumnDesc::getColumn).collect(toList()),
        columns.stream().map(ExprNodeColumnDesc::getTypeInfo).collect(toList()));
  }

  static ObjectInspector inspectorOf(List<String> names, List<TypeInfo> types) {
    return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(
        TypeInfoFactory.getStructTypeInfo(names, types));
  }

  /** A batch in which each of these columns has one NULL. */
  VectorizedRowBatch rowOfNulls() {
    VectorizedRowBatch batch = new VectorizedRowBatch(Arrays.stream(places).max().orElse(0) + 1);
    for (int i = 0; i < places.length; i++) {
      batch.cols[places[i]] = VectorizedBatchUtil.createColumnVector(types[i].getTypeName());
      ColumnVectors.setNull(batch.cols[places[i]], 0);
    }
    batch.size = 1;
    return batch;
  }
}
