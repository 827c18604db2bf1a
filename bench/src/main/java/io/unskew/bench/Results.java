package io.unskew.bench;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.function.BiFunction;

/** The medians of one size's runs, and their tables. */
record Results(Map<String, Map<Variant, Measurement>> byWorkload) {
  static String table(String workload, Map<Variant, Measurement> variants) {
    MarkdownTable table =
        new MarkdownTable(
            workload,
            "wall s",
            "task s",
            "spread %",
            "slowest task s",
            "fullest / mean",
            "shuffled MB",
            "written MB",
            "files",
            "probe s",
            "32 slots s (modelled)",
            "256 slots s (modelled)");
    variants.forEach(
        (variant, m) ->
            table.add(
                variant == Variant.UNSKEW
                    ? "**Unskew** (" + (m.remedy().isEmpty() ? "no change" : m.remedy()) + ")"
                    : variant.title(),
                MarkdownTable.number(m.wallSeconds(), 1),
                MarkdownTable.number(m.taskSeconds(), 1),
                MarkdownTable.number(100 * m.spread(), 0),
                MarkdownTable.number(m.slowestTaskSeconds(), 2),
                MarkdownTable.number(m.imbalance(), 2),
                MarkdownTable.number(m.shuffledMegabytes(), 0),
                MarkdownTable.number(m.writtenMegabytes(), 1),
                MarkdownTable.number(m.writtenFiles(), 0),
                variant.isPeer() ? "" : MarkdownTable.number(m.probeSeconds(), 2),
                MarkdownTable.number(m.on32Slots(), 2),
                MarkdownTable.number(m.on256Slots(), 2)));
    return table.toString();
  }

  /** One row for each workload. */
  String summary() {
    MarkdownTable table =
        new MarkdownTable(
            "workload",
            "remedy",
            "fullest / mean",
            "task time / stock",
            "spread %",
            "/ best peer",
            "bytes / stock",
            "speed-up");
    byWorkload.forEach(
        (workload, variants) -> {
          Measurement unskew = variants.get(Variant.UNSKEW);
          Measurement stock = variants.get(Variant.STOCK);
          if (unskew != null && stock != null) {
            table.add(
                "`" + workload + "`",
                unskew.remedy().isEmpty() ? "none" : unskew.remedy(),
                MarkdownTable.number(stock.imbalance(), 1)
                    + " -> "
                    + MarkdownTable.number(unskew.imbalance(), 2),
                MarkdownTable.number(unskew.taskSeconds() / stock.taskSeconds(), 2),
                MarkdownTable.number(100 * unskew.spread(), 0)
                    + ", "
                    + MarkdownTable.number(100 * stock.spread(), 0),
                MarkdownTable.number(unskew.taskSeconds() / leastOfThePeers(variants), 2),
                stock.writtenMegabytes() > 1
                    ? MarkdownTable.number(unskew.writtenMegabytes() / stock.writtenMegabytes(), 2)
                    : "",
                MarkdownTable.number(stock.on32Slots() / unskew.on32Slots(), 1));
          }
        });
    return table.toString();
  }

  /** The least task time of the ways other than stock Hive's and Unskew's. */
  private static double leastOfThePeers(Map<Variant, Measurement> variants) {
    return variants.entrySet().stream()
        .filter(entry -> entry.getKey().isPeer() && entry.getKey() != Variant.STOCK)
        .mapToDouble(entry -> entry.getValue().taskSeconds())
        .filter(Double::isFinite)
        .min()
        .orElse(Double.NaN);
  }

  /** Each target is a ratio between two variants of the same run. */
  String targets() {
    Targets targets = new Targets();
    byWorkload.forEach((workload, variants) -> addTargets(targets, workload, variants));
    return targets.toString();
  }

  private static void addTargets(
      Targets targets, String workload, Map<Variant, Measurement> variants) {
    Measurement unskew = variants.get(Variant.UNSKEW);
    Measurement stock = variants.get(Variant.STOCK);
    if (unskew == null || stock == null) {
      return;
    }
    Workload known =
        Workload.all().stream()
            .filter(each -> each.name().equals(workload))
            .findFirst()
            .orElseThrow();
    if (stock.writtenMegabytes() > 1) {
      targets.atMost(
          workload + ": bytes written / stock",
          unskew.writtenMegabytes() / stock.writtenMegabytes(),
          1.1);
    }
    if (known.goal().isPresent()) {
      addTargets(targets, workload, known.goal().get(), variants);
      return;
    }
    if (workload.startsWith("watched")) {
      targets.atMost(
          workload + ": task time / stock",
          taskSeconds(variants, Variant.UNSKEW) / taskSeconds(variants, Variant.STOCK),
          1.05);
      return;
    }
    if (known.isControl()) {
      targets.atMost(workload + ": shuffles changed", unskew.remedy().isEmpty() ? 0 : 1, 0);
      targets.atMost(
          workload + ": wall time / stock", unskew.wallSeconds() / stock.wallSeconds(), 1.03);
      return;
    }
    boolean eighty = workload.startsWith("hot80");
    if (workload.startsWith("hot")) {
      BiFunction<Variant, Variant, Double> ratio =
          (one, other) -> taskSeconds(variants, one) / taskSeconds(variants, other);
      targets.atMost(
          workload + ": task time / stock",
          ratio.apply(Variant.UNSKEW, Variant.STOCK),
          eighty ? 0.6 : 0.85);
      if (eighty) {
        targets.atMost(
            workload + ": task time / salted by hand",
            ratio.apply(Variant.UNSKEW, Variant.HAND_SALTED),
            0.5);
        targets.atMost(
            workload + ": task time / split by hand",
            ratio.apply(Variant.UNSKEW, Variant.HAND_SPLIT),
            0.9);
      }
      targets.atLeast(
          workload + ": speed-up on 32 slots (modelled)",
          stock.on32Slots() / unskew.on32Slots(),
          eighty ? 5 : 3);
      targets.atMost(
          workload + ": salt forced, task time / stock",
          ratio.apply(Variant.SALT_FORCED, Variant.STOCK),
          eighty ? 1.2 : 1.1);
    }
    if (workload.equals("chain")) {
      targets.atMost(
          workload + ": task time / split by hand",
          unskew.taskSeconds() / taskSeconds(variants, Variant.HAND_SPLIT),
          0.7);
    }
    double bestPeer =
        variants.entrySet().stream()
            .filter(entry -> entry.getKey().isPeer())
            .mapToDouble(entry -> entry.getValue().on32Slots())
            .filter(Double::isFinite)
            .min()
            .orElseThrow();
    targets.atMost(workload + ": fullest / mean reducer", unskew.imbalance(), 1.1);
    targets.atMost(
        workload + ": time on 32 slots / best peer (modelled)", unskew.on32Slots() / bestPeer, 1);
  }

  private static void addTargets(
      Targets targets, String workload, Goal goal, Map<Variant, Measurement> variants) {
    Measurement unskew = requireNonNull(variants.get(Variant.UNSKEW));
    Measurement stock = requireNonNull(variants.get(Variant.STOCK));
    targets.atMost(workload + ": fullest / mean reducer", unskew.imbalance(), goal.imbalance());
    targets.atMost(
        workload + ": task time / stock",
        unskew.taskSeconds() / stock.taskSeconds(),
        goal.taskTimeOverStock());
    targets.atMost(
        workload + ": task time / by hand",
        unskew.taskSeconds() / taskSeconds(variants, Variant.HAND_SPLIT),
        goal.taskTimeOverHand());
    targets.atLeast(
        workload + ": speed-up on 32 slots (modelled)",
        stock.on32Slots() / unskew.on32Slots(),
        goal.speedUp());
    targets.atMost(
        workload + ": task time / as a map join",
        unskew.taskSeconds() / taskSeconds(variants, Variant.MAP_JOIN),
        1.25);
    if (goal.equals(Goal.STITCHED_WRITE) || goal.equals(Goal.ORDERED_WRITE)) {
      targets.atMost(
          workload + ": files that differ from stock",
          Math.abs(unskew.writtenFiles() - stock.writtenFiles()),
          0);
    }
    Measurement byHand = variants.get(Variant.HAND_SPLIT);
    if (goal.equals(Goal.WATCHED_WRITE) && byHand != null) {
      targets.atMost(
          workload + ": time on 32 slots / by hand (modelled)",
          unskew.on32Slots() / byHand.on32Slots(),
          1);
    }
  }

  private static double taskSeconds(Map<Variant, Measurement> variants, Variant variant) {
    Measurement measurement = variants.get(variant);
    return measurement == null ? Double.NaN : measurement.taskSeconds();
  }
}
