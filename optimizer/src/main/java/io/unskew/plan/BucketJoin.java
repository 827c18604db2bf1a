package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.TezGraph;
import io.unskew.verdict.Purpose;
import io.unskew.verdict.Subject;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.TableScanOperator;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.SMBJoinDesc;

/**
 * A sort-merge-bucket join. It has no shuffle, and its tasks are as even as its tables' buckets.
 */
public final class BucketJoin {
  private BucketJoin() {}

  /** Those whose tables are estimated to have at least so many rows. */
  public static List<Subject> largeOnesIn(Stage stage, long minRows) {
    List<Subject> joins = new ArrayList<>();
    for (BaseWork vertex : stage.vertices()) {
      BaseWork main = TezGraph.mainWork(vertex);
      if (main instanceof MapWork
          && main.getAllOperators().stream().anyMatch(BucketJoin::mergesBuckets)) {
        List<Scan> scans = scansOf(vertex);
        if (scans.stream().mapToDouble(Scan::estimatedRows).sum() >= minRows) {
          joins.add(
              new Subject(
                  stage.nameOf(scans.get(0).node()),
                  Purpose.SORT_MERGE_BUCKET_JOIN,
                  scans.stream().map(Scan::name).collect(toList()),
                  scans.get(0).table().map(Table::getBucketCols).orElse(emptyList())));
        }
      }
    }
    return joins;
  }

  private static boolean mergesBuckets(Operator<?> operator) {
    return operator.getConf() instanceof CommonMergeJoinDesc
        || operator.getConf() instanceof SMBJoinDesc;
  }

  private static List<Scan> scansOf(BaseWork vertex) {

    List<Scan> scans = new ArrayList<>();
    for (BaseWork work : TezGraph.worksOf(vertex)) {
      work.getAllRootOperators().stream()
          .filter(TableScanOperator.class::isInstance)
          .forEach(root -> scans.add(new Scan(new PlanNode(work, root))));
    }
    return scans;
  }
}
