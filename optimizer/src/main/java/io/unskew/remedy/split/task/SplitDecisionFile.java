package io.unskew.remedy.split.task;

import io.unskew.balance.SplitPlanner;
import io.unskew.balance.TaskAssignment;
import io.unskew.exec.TaskOrigins;
import io.unskew.verdict.Basis;
import io.unskew.verdict.Load;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Split;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A {@link SplitManager}'s decision, in the statement's scratch folder. The server reads it for the
 * verdict. A restarted application master reads it too: the files of the first one's tasks may
 * still be there, so it must not cut otherwise.
 */
public final class SplitDecisionFile {
  private final Path path;
  private final FileSystem files;

  public SplitDecisionFile(Path path, Configuration conf) throws IOException {
    this.path = path;
    this.files = path.getFileSystem(conf);
  }

  public static Path in(Path scratch, String stage, String vertex) {
    return new Path(scratch, ("unskew-cuts-" + stage + "-" + vertex).replace(' ', '-'));
  }

  void write(SplitPlanner.Decision decision) throws IOException {
    Path draft = path.suffix("-draft");
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(files.create(draft)))) {
      Split split = decision.split;
      out.writeInt(split.before.reducers);
      out.writeLong(split.before.fullest);
      out.writeLong(split.before.total);
      out.writeInt(split.heavyPartitions);
      out.writeUTF(split.refusal.map(Refusal::name).orElse(""));
      out.writeInt(split.partitionLimit.orElse(0));
      out.writeInt(decision.shares.size());
      for (int origin : decision.origins) {
        out.writeInt(origin);
      }
      for (TaskAssignment share : decision.shares) {
        out.writeInt(share.firstLane);
        out.writeInt(share.lanes);
        for (int input = 0; input < share.from.length; input++) {
          out.writeInt(share.from[input]);
          out.writeInt(share.to[input]);
        }
      }
    }
    if (!files.rename(draft, path)) {
      throw new IOException("Cannot rename " + draft);
    }
  }

  void withdraw() throws IOException {
    if (!files.delete(path, false) && files.exists(path)) {
      throw new IOException("Cannot delete " + path);
    }
  }

  public Optional<Split> split() throws IOException {
    try (DataInputStream in = open()) {
      return Optional.of(readSplit(in));
    } catch (FileNotFoundException none) {
      return Optional.empty();
    }
  }

  Optional<SplitPlanner.Decision> decision(int inputs) throws IOException {
    try (DataInputStream in = open()) {
      Split split = readSplit(in);
      List<TaskAssignment> shares = new ArrayList<>();
      int[] origins = readOrigins(in);
      for (int left = origins.length; left > 0; left--) {
        TaskAssignment share =
            new TaskAssignment(in.readInt(), in.readInt(), new int[inputs], new int[inputs]);
        for (int input = 0; input < inputs; input++) {
          share.from[input] = in.readInt();
          share.to[input] = in.readInt();
        }
        shares.add(share);
      }
      return Optional.of(new SplitPlanner.Decision(shares, split, origins));
    } catch (FileNotFoundException none) {
      return Optional.empty();
    }
  }

  /** The origins of a watched shuffle's tasks, which are known once its manager has decided. */
  public static final class Origins implements TaskOrigins {
    private static final long serialVersionUID = 1L;
    private final String note;

    public Origins(Path note) {
      this.note = note.toString();
    }

    @Override
    public Optional<int[]> read(Configuration conf) throws IOException {
      try (DataInputStream in = new SplitDecisionFile(new Path(note), conf).open()) {
        return readSplit(in).refusal.isPresent() ? Optional.empty() : Optional.of(readOrigins(in));
      } catch (FileNotFoundException none) {
        return Optional.empty();
      }
    }
  }

  private static int[] readOrigins(DataInputStream in) throws IOException {
    int[] origins = new int[in.readInt()];
    for (int task = 0; task < origins.length; task++) {
      origins[task] = in.readInt();
    }
    return origins;
  }

  private DataInputStream open() throws IOException {
    return new DataInputStream(new BufferedInputStream(files.open(path)));
  }

  private static Split readSplit(DataInputStream in) throws IOException {
    return new Split(
        new Load(in.readInt(), in.readLong(), in.readLong(), Basis.MEASURED),
        in.readInt(),
        Optional.of(in.readUTF()).filter(name -> !name.isEmpty()).map(Refusal::valueOf),
        IntStream.of(in.readInt()).filter(limit -> limit > 0).findAny());
  }
}
