package io.unskew.evidence.sample;

import static java.util.Collections.singletonList;

import io.unskew.balance.KeyProfile;
import io.unskew.balance.SampleRun;
import io.unskew.evidence.KeyEncoder;
import io.unskew.evidence.Pipeline;
import io.unskew.plan.ScanProgram;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Collects the keys of sampled rows, in a form that another thread may take at any moment. */
final class KeyRuns {
  private final KeyEncoder encoder;
  private final List<WeightedDraw<SampledFile>> files;
  private final long mostKeys;

  /** For each file that has given a run or ended, by its place in {@link #files}. */
  private final SortedMap<Integer, List<Piece>> pieces = new TreeMap<>();

  /** Hive's evaluators serve one thread at a time, which says here where its keys go. */
  private final RowBinder binder;

  private LongConsumer keysOfTheRow = key -> {};
  private final Random coin = new Random(0);
  private long read;
  private long kept;
  private long stored;

  /** One in so many keys is stored: more than one where joins multiply the rows. */
  private int thinning = 1;

  private static final class Piece {
    private long[] keys;
    private final long read;
    private double represented;

    Piece(long[] keys, long read, double represented) {
      this.keys = keys;
      this.read = read;
      this.represented = represented;
    }
  }

  /** Adds the columns that it needs to {@code columns}. */
  KeyRuns(
      ScanProgram program,
      Pipeline pipeline,
      KeyEncoder encoder,
      List<WeightedDraw<SampledFile>> files,
      List<ColumnInfo> columns,
      long mostKeys) {
    this.encoder = encoder;
    this.files = files;
    this.mostKeys = mostKeys;
    this.binder =
        new RowBinder(program, pipeline, columns, row -> keysOfTheRow.accept(encoder.idOf(row)));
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
    double[] shares = WeightedDraw.shares(files, file -> file.length);
    double begun = pieces.keySet().stream().mapToDouble(index -> shares[index]).sum();
    double unread = pieces.size() == files.size() ? 1 : 1 / begun;
    List<SampleRun> runs = new ArrayList<>();
    pieces.forEach(
        (index, inFile) -> {
          double standsFor = files.get(index).standsFor * unread;
          // A file that stands for others is one draw, however many runs were read in it.
          for (Piece piece :
              standsFor > 1 && !inFile.isEmpty() ? singletonList(merge(inFile)) : inFile) {
            runs.add(
                SampleRun.sampled(
                    piece.keys, thinning * standsFor * piece.represented / piece.read));
          }
        });
    encoder.wholeKeys().map(SampleRun::of).ifPresent(runs::add);
    return KeyProfile.measured(runs, 0, new HashMap<>(encoder.unmatchableKeys()));
  }

  private static Piece merge(List<Piece> all) {
    return new Piece(
        all.stream().flatMapToLong(piece -> Arrays.stream(piece.keys)).toArray(),
        all.stream().mapToLong(piece -> piece.read).sum(),
        all.stream().mapToDouble(piece -> piece.represented).sum());
  }

  private long[] oneIn(int count, long[] keys) {
    return count == 1
        ? keys
        : Arrays.stream(keys).filter(key -> coin.nextInt(count) == 0).toArray();
  }

  private void thinOut() {
    thinning *= 2;
    stored = 0;
    for (List<Piece> inFile : pieces.values()) {
      for (Piece piece : inFile) {
        piece.keys = oneIn(2, piece.keys);
        stored += piece.keys.length;
      }
    }
  }

  /** Takes one file's rows, as {@link Rows} does. */
  final class OfFile {
    private final int index;
    private final List<Piece> ofFile = new ArrayList<>();
    private LongStream.Builder keys = LongStream.builder();
    private int partStart;

    OfFile(int index) {
      this.index = index;
    }

    void accept(Object[] values) throws HiveException {
      synchronized (binder) {
        keysOfTheRow = keys;
        binder.accept(values);
      }
    }

    void endRun(long readInRun, double represented) {
      long[] ofRun = keys.build().toArray();
      keys = LongStream.builder();
      synchronized (KeyRuns.this) {
        if (readInRun > 0) {
          Piece piece = new Piece(oneIn(thinning, ofRun), readInRun, represented);
          ofFile.add(piece);
          pieces.put(index, ofFile);
          read += readInRun;
          kept += ofRun.length;
          stored += piece.keys.length;
          while (stored > mostKeys) {
            thinOut();
          }
        }
      }
    }

    void endPart(double factor) {
      synchronized (KeyRuns.this) {
        ofFile.subList(partStart, ofFile.size()).forEach(piece -> piece.represented *= factor);
        partStart = ofFile.size();
        pieces.put(index, ofFile);
      }
    }
  }
}
