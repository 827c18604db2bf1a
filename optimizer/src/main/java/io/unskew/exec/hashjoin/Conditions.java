package io.unskew.exec.hashjoin;

import static java.util.stream.Collectors.toSet;

import io.unskew.exec.rows.ShuffledRow;
import io.unskew.exec.rows.StoredRow;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluator;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.io.BytesWritable;

/**
 * What a join's ON clause asks of a pair of rows, beyond equal keys. Hive's row-mode code decides
 * it.
 */
final class Conditions {
  private final ShuffledRow streamedRow;
  private final PairReader pairs;
  private final Test[] ofTheStreamedRow;
  private final Test[] ofThePair;
  private final BytesWritable key = new BytesWritable();

  Conditions(BatchJoinDesc layout, Configuration task) throws HiveException {
    List<ExprNodeDesc> residuals = layout.residuals();
    Set<String> read =
        residuals.stream()
            .map(ExprNodeDesc::getCols)
            .filter(Objects::nonNull)
            .flatMap(List::stream)
            .collect(toSet());
    streamedRow = new ShuffledRow(layout.keyTable, layout.streamedValueTable, task);
    layout.filtersOfTheStreamedSide().forEach(streamedRow::prepareFor);
    pairs = new PairReader(layout, read::contains, task);
    ofTheStreamedRow = tests(layout.filtersOfTheStreamedSide(), streamedRow.inspector(), task);
    ofThePair = tests(residuals, pairs.inspector(), task);
  }

  private static Test[] tests(
      List<ExprNodeDesc> predicates, ObjectInspector row, Configuration task) throws HiveException {
    Test[] tests = new Test[predicates.size()];
    for (int i = 0; i < tests.length; i++) {
      ExprNodeEvaluator<?> evaluator = ExprNodeEvaluatorFactory.get(predicates.get(i), task);
      PrimitiveObjectInspector inspector = (PrimitiveObjectInspector) evaluator.initialize(row);
      tests[i] =
          each -> Boolean.TRUE.equals(inspector.getPrimitiveJavaObject(evaluator.evaluate(each)));
    }
    return tests;
  }

  private interface Test {
    boolean passes(Object row) throws HiveException;
  }

  /** Whether a row of the streamed side can match at all. */
  boolean admit(StoredRow anyMatch, BytesWritable value) throws HiveException {
    if (ofTheStreamedRow.length == 0) {
      return true;
    }
    key.set(anyMatch.bytes(), anyMatch.keyStart(), anyMatch.keyLength());
    return all(ofTheStreamedRow, streamedRow.read(key, value));
  }

  boolean holdFor(StoredRow match, BytesWritable value) throws HiveException {
    return ofThePair.length == 0 || all(ofThePair, pairs.read(match, value));
  }

  private static boolean all(Test[] tests, Object row) throws HiveException {
    for (Test test : tests) {
      if (!test.passes(row)) {
        return false;
      }
    }
    return true;
  }
}
