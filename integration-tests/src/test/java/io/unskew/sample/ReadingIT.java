package io.unskew.sample;

import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.TestHive;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;

class ReadingIT {
  @Test
  void startsNoMoreThreadsForATableThatHangs() throws IOException {
    TestHive.get(); // A reader takes over its query's session.
    Source hanging = new Source("t", singletonList(new Path("hanging://store/t")));
    Semaphore answers = new Semaphore(0);
    int started = 0;
    try {
      Reading reading;
      do {
        reading = new Reading(hanging, System.nanoTime());
        reading.start(answers::acquireUninterruptibly);
      } while (reading.thread().isPresent() && ++started < 1000);

      assertThat(started).isBetween(200, 300);
      assertThat(reading.whyUnfinished().gap().cause).isEqualTo(Refusal.SERVER_OUT_OF_THREADS);
    } finally {
      answers.release(started);
    }
  }
}
