package io.unskew.cli.compare;

import io.unskew.cli.hive.HiveClient;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One run of a query.
 *
 * @param joins the loads of each vertex that was reported on, be it a join or another step
 * @param hookSaid the hook's other lines in the operation log
 */
public record Run(Digest digest, long millis, List<ReducerLoads> joins, List<String> hookSaid) {
  private static final Pattern HOOK_LINE = Pattern.compile("Unskew: .*");

  static Run of(HiveClient hive, String mode, String digestSql) {
    hive.execute("SET unskew.mode=" + mode);
    long start = System.nanoTime();
    HiveClient.Logged<Digest> result = hive.queryWithLog(digestSql, Digest::read);
    return new Run(
        result.rows().get(0),
        Duration.ofNanos(System.nanoTime() - start).toMillis(),
        ReducerLoads.in(result.log()),
        result.log().stream()
            .flatMap(line -> HOOK_LINE.matcher(line).results())
            .map(line -> line.group())
            .distinct()
            .toList());
  }
}
