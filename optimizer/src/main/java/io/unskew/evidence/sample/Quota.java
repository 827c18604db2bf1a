package io.unskew.evidence.sample;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * An amount of heap or threads that all the server's probes share.
 *
 * <p>A read that hangs really holds what it has claimed, so nothing is taken back from it. Instead
 * a claim must leave free as much as its table already holds, and a third of what its file system
 * does. A table that hangs thus strands about half, and a file system three quarters. There is no
 * queue, so a large claim that waits holds up no small one.
 */
final class Quota {
  private static final long POLL_MILLIS = 20;
  private static final int HELD_PER_FREE_IN_A_FILE_SYSTEM = 3;

  private final Map<String, Long> held = new HashMap<>();
  private long free;

  Quota(long total) {
    free = total;
  }

  /** Empty unless the amount is there at once, with {@code spare} more beside it. */
  synchronized Optional<Claim> tryClaim(Source source, long amount, long spare) {
    long forOthers =
        Math.max(
            held.getOrDefault(source.table, 0L),
            held.getOrDefault(source.fileSystems, 0L) / HELD_PER_FREE_IN_A_FILE_SYSTEM);
    if (amount + spare + forOthers > free) {
      return Optional.empty();
    }
    book(source, amount);
    return Optional.of(new Claim(source, amount));
  }

  /** Waits for the amount; empty if it is told to stop first. */
  synchronized Optional<Claim> claim(Source source, long amount, BooleanSupplier stopped)
      throws InterruptedException {
    while (!stopped.getAsBoolean()) {
      Optional<Claim> claim = tryClaim(source, amount, 0);
      if (claim.isPresent()) {
        return claim;
      }
      wait(POLL_MILLIS);
    }
    return Optional.empty();
  }

  private void book(Source source, long amount) {
    free -= amount;
    held.merge(source.table, amount, Long::sum);
    held.merge(source.fileSystems, amount, Long::sum);
    held.remove(source.table, 0L);
    held.remove(source.fileSystems, 0L);
  }

  /** A part of the quota that is taken. */
  final class Claim {
    private final Source source;
    private long amount;

    private Claim(Source source, long amount) {
      this.source = source;
      this.amount = amount;
    }

    void shrinkTo(long rest) {
      synchronized (Quota.this) {
        if (rest < amount) {
          book(source, rest - amount);
          amount = rest;
          Quota.this.notifyAll();
        }
      }
    }

    void release() {
      shrinkTo(0);
    }
  }
}
