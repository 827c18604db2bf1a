package io.unskew.exec.hashjoin;

import static java.util.Collections.emptyList;
import static java.util.Objects.requireNonNull;

import io.unskew.exec.rows.ShuffledRow;
import io.unskew.exec.rows.StoredRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluator;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;
import org.apache.hadoop.io.BytesWritable;
import org.jspecify.annotations.Nullable;

/**
 * Reads a pair of serialized rows as Hive's merge join would, with its SerDes and its expressions.
 * So it serves every type, and it decodes only the columns that are asked for.
 */
final class PairReader {
  private final Side streamed;
  private final Side build;
  private final Object[] row;
  private final ObjectInspector inspector;
  private final StoredRow lastMatch = new StoredRow();
  private final BytesWritable key = new BytesWritable();
  private final BytesWritable matchValue = new BytesWritable();
  private boolean holdsAMatch;

  PairReader(BatchJoinDesc layout, Predicate<String> isWanted, Configuration task)
      throws HiveException {
    List<String> names = layout.outputNames();
    List<ObjectInspector> columns = new ArrayList<>();
    Map<Boolean, Side> sides = new HashMap<>();
    for (Byte position : layout.original.getTagOrder()) {
      boolean isStreamed = position == layout.streamedPosition;
      Side side =
          new Side(
              layout.keyTable,
              isStreamed ? layout.streamedValueTable : layout.buildValueTable,
              task);
      sides.put(isStreamed, side);
      for (ExprNodeDesc column : layout.original.getExprs().getOrDefault(position, emptyList())) {
        int place = columns.size();
        columns.add(side.addColumn(column, place, isWanted.test(names.get(place))));
      }
    }
    this.streamed = requireNonNull(sides.get(true));
    this.build = requireNonNull(sides.get(false));
    this.row = new Object[columns.size()];
    this.inspector = ObjectInspectorFactory.getStandardStructObjectInspector(names, columns);
  }

  /** Of the joined rows. */
  ObjectInspector inspector() {
    return inspector;
  }

  /** Valid until the next call. */
  Object[] read(StoredRow match, BytesWritable value) throws HiveException {
    if (!holdsAMatch || !match.isAt(lastMatch)) {
      key.set(match.bytes(), match.keyStart(), match.keyLength());
      matchValue.set(match.bytes(), match.valueStart(), match.valueLength());
      build.read(key, matchValue);
      lastMatch.moveTo(match);
      holdsAMatch = true;
    }
    streamed.read(key, value);
    return row;
  }

  Object[] readUnmatched(BytesWritable unmatchedKey, BytesWritable value) throws HiveException {
    Arrays.fill(row, null);
    holdsAMatch = false;
    streamed.read(unmatchedKey, value);
    return row;
  }

  private final class Side {
    private final ShuffledRow shuffled;
    private final List<Column> columns = new ArrayList<>();

    Side(TableDesc keyTable, TableDesc valueTable, Configuration task) throws HiveException {
      shuffled = new ShuffledRow(keyTable, valueTable, task);
    }

    ObjectInspector addColumn(ExprNodeDesc column, int place, boolean isWanted)
        throws HiveException {
      ExprNodeEvaluator<?> evaluator = ExprNodeEvaluatorFactory.get(column);
      ObjectInspector read = evaluator.initialize(shuffled.inspector());
      if (isWanted) {
        shuffled.prepareFor(column);
        columns.add(new Column(place, evaluator, read));
      }
      return ObjectInspectorUtils.getStandardObjectInspector(
          read, ObjectInspectorCopyOption.WRITABLE);
    }

    void read(BytesWritable rowKey, BytesWritable value) throws HiveException {
      if (!columns.isEmpty()) {
        Object source = shuffled.read(rowKey, value);
        for (int i = 0; i < columns.size(); i++) {
          row[columns.get(i).place] = columns.get(i).of(source);
        }
      }
    }
  }

  private static final class Column {
    final int place;
    private final ExprNodeEvaluator<?> evaluator;
    private final ObjectInspector inspector;

    Column(int place, ExprNodeEvaluator<?> evaluator, ObjectInspector inspector) {
      this.place = place;
      this.evaluator = evaluator;
      this.inspector = inspector;
    }

    /**
     * Hive's join copies each value too. That pads a CHAR, and a user's function may rely on
     * getting an object of its own.
     */
    @Nullable Object of(Object source) throws HiveException {
      return ObjectInspectorUtils.copyToStandardObject(
          evaluator.evaluate(source), inspector, ObjectInspectorCopyOption.WRITABLE);
    }
  }
}
