package io.unskew.evidence.sample;

import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Gives;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;

class ReadingIT {
  @Test
  @Gives(Refusal.SERVER_OUT_OF_THREADS)
  void startsNoMoreThreadsForATableThatHangs() throws IOException {
    TestHive hive =
        Shop.open().once("hung", "CREATE TABLE hung STORED AS ORC AS SELECT * FROM orders");
    Source hanging = new Source("default.hung", singletonList(new Path("file:/hung")));
    Semaphore answers = new Semaphore(0);
    int started = 0;
    try {
      Reading reading;
      do {
        reading = new Reading(hanging, System.nanoTime());
        reading.start(answers::acquireUninterruptibly);
      } while (reading.thread().isPresent() && ++started < 1000);

      assertThat(started).isBetween(200, 300);
      assertThat(hive.verdicts(Shop.JOIN.replace("FROM orders", "FROM hung")))
          .contains(
              "hung: no sample, because " + Refusal.SERVER_OUT_OF_THREADS.reason(),
              "products: a sample");
    } finally {
      answers.release(started);
    }
  }
}
