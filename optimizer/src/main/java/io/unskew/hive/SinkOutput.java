package io.unskew.hive;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;

/**
 * The files that a file sink has left when its job has ended, and Hive has removed those of other
 * attempts.
 */
public final class SinkOutput {
  private final FileSinkDesc sink;
  public final FileSystem files;

  public SinkOutput(FileSinkDesc sink, Configuration conf) throws IOException {
    this.sink = sink;
    this.files = sink.getDirName().getFileSystem(conf);
  }

  /** The files of each folder. */
  public List<List<FileStatus>> byFolder() throws IOException {
    List<List<FileStatus>> folders = new ArrayList<>();
    if (!result().isEmpty()) {
      folders.add(new ArrayList<>(result()));
      return folders;
    }
    for (Path partition : partitions()) {
      Path folder =
          sink.isMmTable()
              ? new Path(
                  partition,
                  AcidUtils.baseOrDeltaSubdir(
                      sink.getInsertOverwrite(),
                      sink.getTableWriteId(),
                      sink.getTableWriteId(),
                      sink.getStatementId()))
              : partition;
      folders.add(
          list(folder)
              .filter(file -> file.isFile() && !file.getPath().getName().matches("[._].*"))
              .collect(toList()));
    }
    return folders;
  }

  /** An insert-only table is written in place, among its other partitions. */
  private List<Path> partitions() throws IOException {
    if (sink.isMmTable() && sink.getDynPartCtx() != null) {
      return manifest().keySet().stream()
          .map(name -> new Path(sink.getDirName(), name))
          .collect(toList());
    }
    List<Path> level = singletonList(sink.getDirName());
    int levels = sink.getDynPartCtx() == null ? 0 : sink.getDynPartCtx().getNumDPCols();
    for (; levels > 0; levels--) {
      List<Path> below = new ArrayList<>();
      for (Path folder : level) {
        list(folder)
            .filter(entry -> entry.isDirectory() && entry.getPath().getName().contains("="))
            .forEach(entry -> below.add(entry.getPath()));
      }
      level = below;
    }
    return level;
  }

  private Stream<FileStatus> list(Path folder) throws IOException {
    try {
      return Arrays.stream(files.listStatus(folder));
    } catch (FileNotFoundException nothingWritten) {
      return Stream.empty();
    }
  }

  /**
   * Corrects the lists by which Hive 4 fetches a result, and loads the partitions of an insert-only
   * table.
   */
  public void noteReplaced(Map<Path, Path> targetsByPart) throws IOException {
    for (List<Path> listed : manifest().values()) {
      List<Path> now =
          listed.stream()
              .map(file -> targetsByPart.getOrDefault(file, file))
              .distinct()
              .collect(toList());
      listed.clear();
      listed.addAll(now);
    }
    Set<FileStatus> result = result();
    if (result.removeIf(file -> targetsByPart.containsKey(file.getPath()))) {
      for (Path target : new HashSet<>(targetsByPart.values())) {
        result.add(files.getFileStatus(target));
      }
    }
  }

  private Set<FileStatus> result() {
    return Optional.ofNullable(
            ByName.has(sink, "getFilesToFetch")
                ? ByName.<Set<FileStatus>>call(sink, "getFilesToFetch")
                : null)
        .orElseGet(HashSet::new);
  }

  private Map<String, List<Path>> manifest() {
    return Optional.ofNullable(
            ByName.has(sink, "getDynPartitionValues")
                ? ByName.<Map<String, List<Path>>>call(sink, "getDynPartitionValues")
                : null)
        .orElseGet(HashMap::new);
  }

  /**
   * A new folder in the statement's staging folder, and so in the same encryption zone as the
   * files.
   */
  public Path newStagingFolder(Task<?> running) {
    return sink.isMmTable()
        ? HiveCompat.contextOf(running).getExtTmpPathRelTo(sink.getDirName())
        : sink.getDirName().suffix("-stitch");
  }
}
