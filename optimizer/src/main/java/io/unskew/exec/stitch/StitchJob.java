package io.unskew.exec.stitch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.unskew.hive.AddedJob;
import io.unskew.hive.SinkOutput;
import io.unskew.hive.Wiring;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Task;

/**
 * Has containers write one file for each group that has several parts, and then puts the files in
 * place.
 */
final class StitchJob {
  /** A task copies so much in a few seconds, which is about what it costs to start one. */
  private static final long BYTES_OF_A_TASK = 256L << 20;

  /** Opening a part takes as long as copying so much. */
  private static final long BYTES_OF_AN_OPENING = 2L << 20;

  private final Task<?> running;
  private final HiveConf conf;
  private final AddedJob job;
  private final List<List<Stitcher.Job>> batches = new ArrayList<>();
  private final List<Path> stagingFolders = new ArrayList<>();
  private final List<Output> outputs = new ArrayList<>();

  StitchJob(Task<?> running, HiveConf conf) {
    this.running = running;
    this.conf = conf;
    this.job = new AddedJob(running.getId(), conf);
  }

  /** One sink's groups, each with the file that has, or will have, all its rows. */
  private static final class Output {
    final SinkOutput written;
    final Map<FileGroup, Path> wholes = new LinkedHashMap<>();

    Output(SinkOutput written) {
      this.written = written;
    }
  }

  void add(StitchedSink sink) throws IOException {
    Output output = new Output(new SinkOutput(sink.desc, conf));
    List<FileGroup> toCopy = new ArrayList<>();
    for (FileGroup group : sink.groupsIn(output.written, conf)) {
      output.wholes.put(group, group.content().get(0));
      if (group.content().size() > 1) {
        toCopy.add(group);
      }
    }
    if (!toCopy.isEmpty()) {
      addBatches(sink, toCopy, output);
    }
    outputs.add(output);
  }

  private void addBatches(StitchedSink sink, List<FileGroup> groups, Output output)
      throws IOException {
    FileSystem files = output.written.files;
    Path staging = files.makeQualified(output.written.newStagingFolder(running));
    // Tez gets the right to use a file system from the job's input, so that lies beside the parts.
    Path input = new Path(staging, "batches");
    stagingFolders.add(staging);
    job.read(input);
    Map<String, String> settings = sink.settings();
    long room = 0;
    for (int i = 0; i < groups.size(); i++) {
      FileGroup group = groups.get(i);
      if (room <= 0) {
        try (OutputStream line = files.create(new Path(input, "batch-" + batches.size()))) {
          line.write(Integer.toString(batches.size()).getBytes(UTF_8));
        }
        batches.add(new ArrayList<>());
        room = BYTES_OF_A_TASK;
      }
      room -= group.bytes() + BYTES_OF_AN_OPENING * group.parts.size();
      Path whole = new Path(staging, "whole-" + i);
      output.wholes.put(group, whole);
      batches
          .get(batches.size() - 1)
          .add(new Stitcher.Job(sink.format, settings, group.content(), whole));
    }
  }

  /** It leaves the parts as they are, whether it fails or not. */
  void copy() throws IOException {
    if (!batches.isEmpty()) {
      Wiring.connect(job.scan(), new Stitcher(job.scan(), batches));
      job.runWithin(running);
    }
  }

  void cancel() {
    job.cancel();
  }

  /** If it throws, some rows may be missing, so the statement must fail. */
  void commit() throws IOException {
    for (Output output : outputs) {
      Map<Path, Path> targetsByPart = new HashMap<>();
      for (Map.Entry<FileGroup, Path> each : output.wholes.entrySet()) {
        FileGroup group = each.getKey();
        group.replaceBy(each.getValue(), output.written.files);
        group.parts.forEach(part -> targetsByPart.put(part.getPath(), group.target));
      }
      output.written.noteReplaced(targetsByPart);
    }
    // Hive's cache of results would keep one that lies beside a result.
    for (Path staging : stagingFolders) {
      staging.getFileSystem(conf).delete(staging, true);
    }
  }
}
