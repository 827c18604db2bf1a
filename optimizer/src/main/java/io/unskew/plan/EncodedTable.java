package io.unskew.plan;

import io.unskew.hive.Wiring;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;

/** An ORC or Parquet table whose size depends on how a shuffle deals out its rows. */
public final class EncodedTable {
  public final DictionaryFormat format;

  /** Otherwise a later shuffle gathers the rows, and only their order matters. */
  public final boolean hasFilesOfEachReducer;

  private final List<List<EncodedColumns>> columnsByInput = new ArrayList<>();

  private EncodedTable(Shuffle shuffle, WayToFiles way, PlanNode sink, DictionaryFormat format) {
    this.format = format;
    this.hasFilesOfEachReducer = way.isWrittenByTheReducers(sink);
    for (ShuffleInput input : shuffle.inputs()) {
      Map<Operator<?>, Integer> inputs = new HashMap<>(way.inputsOfLaterJoins());
      inputs.put(shuffle.node().operator(), input.position());
      List<EncodedColumns> columns = new ArrayList<>();
      for (ScanProgramBuilder traced :
          new ScanProgramTracer(shuffle.stage())
              .traceThrough(inputs, sink.at(Wiring.parentOf(sink.operator())))) {
        EncodedColumns.of(traced, input.sinks(), shuffle.consumer().purpose())
            .ifPresent(columns::add);
      }
      columnsByInput.add(columns);
    }
  }

  /** Past a later shuffle, only a join's turns can harm a table, and only its counters. */
  static List<EncodedTable> of(Shuffle shuffle, WayToFiles way) {
    List<EncodedTable> tables = new ArrayList<>();
    for (PlanNode sink : way.fileSinks()) {
      for (FileSinkDesc table : way.tablesOf(sink)) {
        DictionaryFormat.of(table)
            .filter(
                format ->
                    way.isWrittenByTheReducers(sink)
                        || (shuffle.isJoin() && format.storesDifferences()))
            .ifPresent(format -> tables.add(new EncodedTable(shuffle, way, sink, format)));
      }
    }
    return tables;
  }

  /** For each scanned table that feeds the input. */
  public List<EncodedColumns> columnsOf(ShuffleInput input) {
    return columnsByInput.get(input.position());
  }
}
