package io.unskew.cli.doctor;

import static java.util.stream.Collectors.toSet;

import io.unskew.cli.hive.TableInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Which of a table's troubles the hook takes care of, and which need a new layout. Each is a
 * sentence.
 */
public record Outlook(List<String> byTheHook, List<String> needsALayout) {
  private static final Set<Finding.Cause> OF_BUCKETS =
      EnumSet.range(Finding.Cause.FEW_VALUES, Finding.Cause.UNEVEN_PARTITION);

  static Outlook of(TableInfo table, List<Finding> findings) {
    Outlook outlook = new Outlook(new ArrayList<>(), new ArrayList<>());
    Set<Finding.Cause> causes = findings.stream().map(Finding::cause).collect(toSet());
    if (!table.bucketColumns().isEmpty() && !Collections.disjoint(causes, OF_BUCKETS)) {
      outlook.addBuckets(table);
    }
    if (causes.contains(Finding.Cause.UNEVEN_FILES)) {
      outlook.byTheHook.add(
          "Large files that came from a hot key of a join or a window are even the next time that they are written.");
    }
    if (causes.contains(Finding.Cause.MISPLACED_ROWS)) {
      outlook.needsALayout.add(
          "Misplaced rows stay where they are until the table is written again by an INSERT.");
    }
    if (causes.contains(Finding.Cause.SMALL_FILES)) {
      outlook.needsALayout.add(
          "The hook adds no small files, but it leaves those that Hive writes. Use fewer partitions or buckets, or merge the files.");
    }
    if (causes.contains(Finding.Cause.UNSPLITTABLE_FILES)) {
      outlook.needsALayout.add(
          "One task reads each file that cannot be split. Store the table as ORC or Parquet.");
    }
    return outlook;
  }

  private void addBuckets(TableInfo table) {
    boolean isFullAcid =
        "true".equalsIgnoreCase(table.properties().get("transactional"))
            && !"insert_only".equalsIgnoreCase(table.properties().get("transactional_properties"));
    if (isFullAcid) {
      needsALayout.add(
          "One task writes each bucket of a full ACID table, so the fullest one holds up every large insert.");
    } else if (table
        .inputFormat()
        .matches(".*\\.(Orc|MapredParquet|Text|SequenceFile)InputFormat")) {
      byTheHook.add(
          "Several tasks write the fullest bucket, and it still has one file. That needs Tez, HDFS, and for text no compression.");
    } else {
      needsALayout.add(
          "One task writes each bucket, since files of this format cannot be stitched. Store the table as ORC or Parquet.");
    }
    needsALayout.add(
        "The buckets keep their sizes, so a TABLESAMPLE of one bucket, or a filter that picks the fullest, reads an unfair share.");
  }
}
