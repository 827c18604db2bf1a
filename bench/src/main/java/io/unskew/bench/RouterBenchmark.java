package io.unskew.bench;

import io.unskew.balance.Route;
import io.unskew.remedy.salt.task.Router;
import io.unskew.remedy.salt.task.RoutingStage;
import io.unskew.remedy.salt.task.Salt;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** What the salted sink adds to a row, with a thousand routes. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(RouterBenchmark.ROWS)
@Warmup(iterations = 2, time = 1)
@org.openjdk.jmh.annotations.Measurement(iterations = 3, time = 1)
@Fork(1)
public class RouterBenchmark {
  static final int ROWS = 1 << 16;
  private static final int ROUTES = 1000;

  private final SplittableRandom random = new SplittableRandom(1);
  private final int[] hotHashes = random.ints(ROUTES).toArray();
  private final int[] cold = random.ints(ROWS).toArray();
  private final int[] hot = random.ints(ROWS, 0, ROUTES).map(route -> hotHashes[route]).toArray();
  private final HiveKey key = new HiveKey();
  private final BytesWritable value = new BytesWritable(new byte[16]);
  private long checksum;
  private final Router router =
      new Router(
          new RoutingStage.Salted(
              Arrays.stream(hotHashes)
                  .mapToObj(
                      hash ->
                          new Route(hash, null, IntStream.range(0, Runner.REDUCERS).toArray(), 1))
                  .toList(),
              Salt.TURNS,
              false),
          0,
          (counter, count) -> {},
          (sent, unused) -> checksum += sent.hashCode());

  @Benchmark
  public long coldRow() throws IOException {
    return route(cold);
  }

  @Benchmark
  public long hotRow() throws IOException {
    return route(hot);
  }

  private long route(int[] hashes) throws IOException {
    for (int hash : hashes) {
      key.setHashCode(hash);
      router.collect(key, value);
    }
    return checksum;
  }
}
