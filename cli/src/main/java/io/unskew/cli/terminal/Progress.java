package io.unskew.cli.terminal;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;

/**
 * Says what the command is doing. On a terminal it is one line with a running clock, erased at the
 * end; in a log it is a line for each step.
 */
public final class Progress implements AutoCloseable {
  private static final String ERASE_LINE = "\r\u001b[K";
  private static final int WIDEST_STEP = 68;

  private final PrintWriter err;
  private final boolean live = Terminal.console().isPresent();
  private final Timer clock = new Timer("progress", true);
  private String step = "";
  private long stepStart;

  public Progress(PrintWriter err) {
    this.err = err;
    if (live) {
      clock.schedule(
          new TimerTask() {
            @Override
            public void run() {
              redraw();
            }
          },
          0,
          250);
    }
  }

  public synchronized void step(String description) {
    step = Text.printable(description);
    stepStart = System.nanoTime();
    if (live) {
      redraw();
    } else {
      err.println(step + "...");
    }
  }

  /** Erases the line until the next step, so that other output can be printed. */
  public synchronized void clear() {
    if (live && !step.isEmpty()) {
      err.print(ERASE_LINE);
      err.flush();
    }
    step = "";
  }

  @Override
  public void close() {
    clock.cancel();
    clear();
  }

  private synchronized void redraw() {
    if (!step.isEmpty()) {
      long seconds = Duration.ofNanos(System.nanoTime() - stepStart).toSeconds();
      // A line that wraps cannot be erased.
      String shown = step.substring(0, Math.min(step.length(), WIDEST_STEP));
      err.print(ERASE_LINE + shown + "... " + seconds + " s");
      err.flush();
    }
  }
}
