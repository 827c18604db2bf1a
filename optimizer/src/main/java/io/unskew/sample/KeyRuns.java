package io.unskew.sample;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.evidence.KeyEncoder;
import io.unskew.evidence.KeyProfile;
import io.unskew.evidence.Pipeline;
import io.unskew.evidence.Run;
import io.unskew.plan.Feed;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Collects the keys of sampled rows, in a form that another thread may take at any moment. */
final class KeyRuns {
  /** Reading is mostly waiting for the file system and inflating, which threads can share. */
  private static final int THREADS = 4;

  private final Feed feed;
  private final Pipeline pipeline;
  private final Tables tables;
  private final BooleanSupplier stopped;
  private final KeyEncoder encoder;
  private final List<Picked<DataFile>> files;

  /** For each file that has given a run or ended, by its place in {@link #files}. */
  private final SortedMap<Integer, List<Piece>> pieces = new TreeMap<>();

  /** Hive's evaluators serve one thread at a time, which says here where its keys go. */
  private final Pipeline.Receiver receiver;

  private LongConsumer keysOfTheRow = key -> {};
  private long read;
  private long kept;

  private static final class Piece {
    private final long[] keys;
    private final long read;
    private double represented;

    Piece(long[] keys, long read, double represented) {
      this.keys = keys;
      this.read = read;
      this.represented = represented;
    }
  }

  KeyRuns(
      Feed feed,
      Pipeline pipeline,
      Tables tables,
      BooleanSupplier stopped,
      KeyEncoder encoder,
      List<Picked<DataFile>> files) {
    this.feed = feed;
    this.pipeline = pipeline;
    this.tables = tables;
    this.stopped = stopped;
    this.encoder = encoder;
    this.files = files;
    this.receiver = pipeline.into(row -> keysOfTheRow.accept(encoder.idOf(row)));
  }

  /** Takes the files in a fixed but scattered order, so that a part is still a fair sample. */
  void readAll(int runs, int runLength) throws HiveException, IOException {
    double[] shares = Picked.shares(files, file -> file.length);
    List<Integer> order = IntStream.range(0, files.size()).boxed().collect(toList());
    Collections.shuffle(order, new Random(0));
    Queue<Integer> open = new ConcurrentLinkedQueue<>(order);
    ReaderThread.runOn(
        Math.min(THREADS, files.size()),
        () -> {
          try {
            for (Integer index = open.poll(); index != null; index = open.poll()) {
              new FileRows(index)
                  .read(
                      files.get(index).item,
                      (int) Math.max(1, Math.round(runs * shares[index])),
                      runLength);
            }
          } finally {
            open.clear();
          }
        });
  }

  synchronized long rowsRead() {
    return read;
  }

  synchronized long keysKept() {
    return kept;
  }

  /** Whether longer runs would read rows that these did not. */
  synchronized boolean skippedRows() {
    return pieces.values().stream()
        .flatMap(List::stream)
        .anyMatch(piece -> piece.represented > piece.read);
  }

  synchronized KeyProfile profile() {
    double[] shares = Picked.shares(files, file -> file.length);
    double begun = pieces.keySet().stream().mapToDouble(index -> shares[index]).sum();
    double unread = pieces.size() == files.size() ? 1 : 1 / begun;
    List<Run> runs = new ArrayList<>();
    pieces.forEach(
        (index, inFile) -> {
          double standsFor = files.get(index).standsFor * unread;
          // A file that stands for others is one draw, however many runs were read in it.
          for (Piece piece :
              standsFor > 1 && !inFile.isEmpty() ? singletonList(merge(inFile)) : inFile) {
            runs.add(Run.sampled(piece.keys, standsFor * piece.represented / piece.read));
          }
        });
    return KeyProfile.measured(runs, 0, new HashMap<>(encoder.unmatchableKeys()));
  }

  private static Piece merge(List<Piece> all) {
    return new Piece(
        all.stream().flatMapToLong(piece -> Arrays.stream(piece.keys)).toArray(),
        all.stream().mapToLong(piece -> piece.read).sum(),
        all.stream().mapToDouble(piece -> piece.represented).sum());
  }

  private final class FileRows extends Rows {
    private final int index;
    private final List<Piece> ofFile = new ArrayList<>();
    private LongStream.Builder keys = LongStream.builder();
    private int partStart;

    FileRows(int index) {
      super(feed, pipeline, tables, stopped);
      this.index = index;
    }

    @Override
    double phase() {
      return Picked.phaseOf(index, files.size());
    }

    @Override
    void accept(Object[] row) throws HiveException {
      synchronized (receiver) {
        keysOfTheRow = keys;
        receiver.accept(row);
      }
    }

    @Override
    void endRun(long readInRun, double represented) {
      long[] ofRun = keys.build().toArray();
      keys = LongStream.builder();
      synchronized (KeyRuns.this) {
        if (readInRun > 0) {
          ofFile.add(new Piece(ofRun, readInRun, represented));
          pieces.put(index, ofFile);
          read += readInRun;
          kept += ofRun.length;
        }
      }
    }

    @Override
    void endPart(double factor) {
      synchronized (KeyRuns.this) {
        ofFile.subList(partStart, ofFile.size()).forEach(piece -> piece.represented *= factor);
        partStart = ofFile.size();
        pieces.put(index, ofFile);
      }
    }
  }
}
