package io.unskew.bench;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * One run of one query. On MapReduce only the wall time and the checksum are known.
 *
 * @param spread from the least task time of several runs to the greatest, as a part of their median
 * @param imbalance fullest/mean reducer of the most uneven vertex
 * @param on32Slots modelled seconds, as is {@code on256Slots}
 */
record Measurement(
    double wallSeconds,
    double taskSeconds,
    double spread,
    double slowestTaskSeconds,
    double imbalance,
    double writtenMegabytes,
    double writtenFiles,
    double shuffledMegabytes,
    double probeSeconds,
    double on32Slots,
    double on256Slots,
    String remedy,
    String checksum) {

  /** Each figure's median. */
  static Measurement median(List<Measurement> runs) {
    Function<ToDoubleFunction<Measurement>, Double> median =
        figure -> Statistics.median(runs.stream().mapToDouble(figure));
    DoubleSummaryStatistics times =
        runs.stream().mapToDouble(Measurement::taskSeconds).summaryStatistics();
    return new Measurement(
        median.apply(Measurement::wallSeconds),
        median.apply(Measurement::taskSeconds),
        (times.getMax() - times.getMin()) / median.apply(Measurement::taskSeconds),
        median.apply(Measurement::slowestTaskSeconds),
        median.apply(Measurement::imbalance),
        median.apply(Measurement::writtenMegabytes),
        median.apply(Measurement::writtenFiles),
        median.apply(Measurement::shuffledMegabytes),
        median.apply(Measurement::probeSeconds),
        median.apply(Measurement::on32Slots),
        median.apply(Measurement::on256Slots),
        runs.get(0).remedy,
        runs.get(0).checksum);
  }
}
