package io.unskew.evidence.sample;

import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class QuotaTest {
  private final Quota quota = new Quota(120);

  private static Source source(String scheme, String table) {
    return new Source(table, singletonList(new Path(scheme + "://store/" + table)));
  }

  private int takeAll(Source source) {
    int taken = 0;
    while (quota.tryClaim(source, 1, 0).isPresent()) {
      taken++;
    }
    return taken;
  }

  @Test
  void aTableTakesHalfAndAFileSystemThreeQuarters() {
    int taken = takeAll(source("slow", "first"));
    assertThat(taken).isEqualTo(60);
    for (int table = 0; table < 100; table++) {
      taken += takeAll(source("slow", "t" + table));
    }
    assertThat(taken).isEqualTo(90);
    assertThat(takeAll(source("sound", "other"))).isEqualTo(15);
  }

  @Test
  void whatIsGivenBackCanBeClaimedAgainButOnlyOnce() {
    Quota.Claim all = quota.tryClaim(source("a", "t"), 120, 0).get();
    assertThat(quota.tryClaim(source("b", "u"), 1, 0)).isEmpty();
    all.release();
    all.release();
    assertThat(quota.tryClaim(source("a", "t"), 121, 0)).isEmpty();
    assertThat(quota.tryClaim(source("a", "t"), 120, 0)).isPresent();
  }

  @Test
  @Timeout(30)
  void aWaitEndsWhenItsJobIsStopped() throws InterruptedException {
    AtomicInteger polls = new AtomicInteger();
    assertThat(quota.claim(source("a", "t"), 121, () -> polls.incrementAndGet() > 3)).isEmpty();
  }
}
