package io.unskew.plan;

import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.Wiring;
import io.unskew.verdict.Purpose;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/** A shuffle that only orders or distributes rows, for a result or for a later step. */
public final class Sort extends Consumer {

  Sort(Shuffle shuffle) {
    super(shuffle);
  }

  @Override
  public Purpose purpose() {
    return Purpose.SORT;
  }

  /**
   * Whether its rows go on to the shuffle that Hive adds for dynamic partitions, which brings each
   * partition together and sorts it by the same columns again. The files then show nothing of which
   * reducer had a row here.
   */
  public boolean isUndoneByTheNext() {
    List<Operator<?>> exits =
        tail().stream()
            .filter(
                operator ->
                    operator.getChildOperators().isEmpty() && !Write.sendsStatistics(operator))
            .collect(toList());
    return shuffle.sinks().stream().noneMatch(sink -> Expressions.dealsAtRandom(sink.desc()))
        && !exits.isEmpty()
        && exits.stream().allMatch(this::sortsAgain);
  }

  private boolean sortsAgain(Operator<?> exit) {
    Optional<PlanNode> next = shuffle.stage().reducerFedBy(exit);
    if (!next.isPresent()) {
      return false;
    }
    ReduceSinkDesc sink = (ReduceSinkDesc) exit.getConf();
    int orderColumns =
        HiveCompat.keyColumns(sink).size() - HiveCompat.partitionColumns(sink).size();
    List<FileSinkDesc> tables = Writes.lasting(Wiring.below(next.get().operator()).stream());
    return orderColumns >= HiveCompat.keyColumns(shuffle.sinks().get(0).sinkDesc()).size()
        && tables.size() == 1
        && tables.get(0).getDpSortState() == FileSinkDesc.DPSortState.PARTITION_SORTED;
  }
}
