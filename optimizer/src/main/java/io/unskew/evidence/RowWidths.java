package io.unskew.evidence;

import static java.util.Collections.emptyList;

import io.unskew.plan.Expressions;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Scan;
import io.unskew.plan.ShuffleInput;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.plan.ColStatistics;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;

/** Estimates the bytes that one row of a join's input takes in the shuffle. */
public final class RowWidths {
  private static final int NUMBER_BYTES = 5;
  private static final int SHORT_TEXT_BYTES = 16;

  /** ORC states its raw size as Java's heap would hold it, with so much more for each string. */
  private static final int ORC_TEXT_OVERHEAD = 84;

  private final Partitions partitions;

  public RowWidths(Partitions partitions) {
    this.partitions = partitions;
  }

  /** Columns that were never analyzed are taken to hold all of their table's text. */
  public double of(ShuffleInput input) {
    PlanNode sink = input.sinks().get(0);
    double known = 0;
    int unknownColumns = 0;
    for (ExprNodeDesc column : Expressions.evaluatedBy(sink.desc()).orElse(emptyList())) {
      Optional<ColStatistics> analyzed = Expressions.statistics(sink.source(), column);
      if (hasFixedWidth(column.getTypeString())) {
        known += NUMBER_BYTES;
      } else if (analyzed.isPresent()) {
        known += 1 + analyzed.get().getAvgColLen();
      } else {
        unknownColumns++;
      }
    }
    double text =
        input.programs().stream().mapToDouble(program -> textBytes(program.scan())).max().orElse(0);
    return known + (unknownColumns == 0 ? 0 : Math.max(unknownColumns * SHORT_TEXT_BYTES, text));
  }

  private static boolean hasFixedWidth(String type) {
    return !type.matches("string|binary|(var)?char.*|.*<.*");
  }

  /** In one row of a table, by its basic statistics; 0 without them. */
  private double textBytes(Scan scan) {
    double rows = statistic(scan, "numRows");
    if (rows == 0) {
      return 0;
    }
    List<FieldSchema> columns = scan.table().map(Table::getCols).orElse(emptyList());
    long texts = columns.stream().filter(column -> !hasFixedWidth(column.getType())).count();
    boolean orc =
        scan.folders().values().stream()
            .anyMatch(folder -> folder.getInputFileFormatClassName().contains("Orc"));
    double raw = statistic(scan, "rawDataSize") / rows - (orc ? texts * ORC_TEXT_OVERHEAD : 0);
    return Math.max(raw, statistic(scan, "totalSize") / rows)
        - (double) (columns.size() - texts) * NUMBER_BYTES;
  }

  private double statistic(Scan scan, String name) {
    Optional<Table> whole = scan.table().filter(table -> !table.isPartitioned());
    return whole.isPresent()
        ? (double) Scan.count(String.valueOf(whole.get().getProperty(name)))
        : scan.folders().keySet().stream()
            .mapToDouble(folder -> (double) partitions.statistic(folder, name))
            .sum();
  }
}
