package io.unskew.sample;

import java.util.concurrent.Semaphore;

/** The heap that the open files of one sample may fill together. */
final class ReaderHeap {
  /** For files that are open side by side, or beside the 20 MB of looked-up tables. */
  private static final int SHARED_MEGABYTES = 40;

  private static final int MEGABYTES_OF_A_LONE_FILE = 56;

  private final Semaphore free = new Semaphore(SHARED_MEGABYTES, true);
  private final int most;

  ReaderHeap(boolean besideLookups) {
    most = besideLookups ? SHARED_MEGABYTES : MEGABYTES_OF_A_LONE_FILE;
  }

  /** Waits until so many bytes are free, and returns what gives them back. */
  Runnable reserve(long bytes) throws NoSample {
    int megabytes = (int) Math.ceil((double) bytes / 1e6);
    if (megabytes > most) {
      throw new NoSample("reading its key would take over " + most + " MB of the server's heap");
    }
    int share = Math.min(megabytes, SHARED_MEGABYTES);
    free.acquireUninterruptibly(share);
    return () -> free.release(share);
  }
}
