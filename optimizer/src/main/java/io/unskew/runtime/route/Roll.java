package io.unskew.runtime.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.unskew.runtime.Claim;
import io.unskew.runtime.RowFile;
import io.unskew.runtime.RowTaker;
import io.unskew.runtime.TezTaskIo;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.BitSet;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;

/**
 * A list in the scratch folder on which the tasks of a vertex sign, each with some rows. The places
 * are numbered, and each can be claimed once. The task whose signature completes the list is
 * therefore the same for every attempt, and no task waits for another.
 */
final class Roll {
  private static final String FILE = "rows";

  private final Path folder;
  private final Configuration conf;
  private final int task;
  private final int tasks;

  Roll(Path folder, Configuration conf, int task, int tasks) {
    this.folder = folder;
    this.conf = conf;
    this.task = task;
    this.tasks = tasks;
  }

  /**
   * Returns true if this task completed the list. {@code all} has then got each task's rows, with
   * the task as their value.
   */
  boolean sign(RowFile rows, RowTaker all) throws IOException {
    UUID signature = UUID.randomUUID();
    while (true) {
      try (Claim claim = new Claim(folder, FILE, conf)) {
        DataOutputStream out = claim.out();
        out.writeUTF(signature.toString());
        out.writeInt(task);
        rows.readInto(
            (row, unused, matched) -> {
              out.writeBoolean(true);
              row.write(out);
            });
        out.writeBoolean(false);
        int place =
            folder
                .getFileSystem(conf)
                .listStatus(folder, path -> Character.isDigit(path.getName().charAt(0)))
                .length;
        claim.make(Integer.toString(place));
        try (DataInputStream in = claim.open(Integer.toString(place), FILE)) {
          if (in.readUTF().equals(signature.toString())) {
            return place + 1 >= tasks && completes(claim, place, all);
          }
        }
      }
    }
  }

  private boolean completes(Claim claim, int lastPlace, RowTaker all) throws IOException {
    BitSet signed = new BitSet();
    BytesWritable row = new BytesWritable();
    int signer = -1;
    for (int place = 0; place <= lastPlace && signed.cardinality() < tasks; place++) {
      try (DataInputStream in = claim.open(Integer.toString(place), FILE)) {
        in.readUTF();
        signer = in.readInt();
        BytesWritable ofTheTask = new BytesWritable(Integer.toString(signer).getBytes(UTF_8));
        while (!signed.get(signer) && in.readBoolean()) {
          row.readFields(in);
          all.take(row, ofTheTask);
        }
        signed.set(signer);
      }
      TezTaskIo.task().notifyProgress();
    }
    return signed.cardinality() == tasks && signer == task;
  }
}
