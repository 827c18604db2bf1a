package io.unskew.exec.stitch;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Files of one folder that are to become one, in this order. */
final class FileGroup {
  /** A writer's or a bucket's number, then the attempt and perhaps an extension. */
  private static final Pattern NAME = Pattern.compile("(\\d{6,18})(_\\d+.*)");

  final List<FileStatus> parts;
  final Path target;

  private FileGroup(List<FileStatus> parts, String name) {
    this.parts = parts;
    this.target = new Path(parts.get(0).getPath().getParent(), name);
  }

  /**
   * The files that Hive would have written, by the ascending numbers of their origins. No origin is
   * above the number of its file, so each name is free once the groups before it have taken theirs.
   */
  static List<FileGroup> byOrigin(List<FileStatus> folder, LongUnaryOperator originOf) {
    SortedMap<Long, List<FileStatus>> groups = new TreeMap<>();
    folder.stream()
        .sorted(Comparator.comparingLong(FileGroup::numberOf))
        .forEachOrdered(
            file ->
                groups
                    .computeIfAbsent(
                        originOf.applyAsLong(numberOf(file)), origin -> new ArrayList<>())
                    .add(file));
    List<FileGroup> all = new ArrayList<>();
    groups.forEach(
        (origin, parts) ->
            all.add(
                new FileGroup(
                    parts,
                    String.format(Locale.ROOT, "%06d", origin) + nameOf(parts.get(0)).group(2))));
    return all;
  }

  /**
   * Gathers the small files until each group is large enough. What is left over joins the smallest
   * file that is.
   */
  static List<FileGroup> ofSmallFiles(List<FileStatus> folder, long leastBytes) {
    List<FileStatus> inOrder = new ArrayList<>(folder);
    inOrder.sort(Comparator.comparing(FileStatus::getPath));
    List<List<FileStatus>> groups = new ArrayList<>();
    List<FileStatus> open = new ArrayList<>();
    long bytes = 0;
    for (FileStatus file : inOrder) {
      if (file.getLen() >= leastBytes) {
        groups.add(new ArrayList<>(singletonList(file)));
        continue;
      }
      open.add(file);
      bytes += file.getLen();
      if (bytes >= leastBytes) {
        groups.add(open);
        open = new ArrayList<>();
        bytes = 0;
      }
    }
    if (groups.isEmpty()) {
      groups.add(open);
    } else {
      Collections.min(groups, Comparator.comparingLong(FileGroup::bytesOf)).addAll(open);
    }
    return groups.stream()
        .filter(parts -> parts.size() > 1)
        .map(parts -> new FileGroup(parts, parts.get(0).getPath().getName()))
        .collect(toList());
  }

  private static long numberOf(FileStatus file) {
    return Long.parseLong(nameOf(file).group(1));
  }

  private static Matcher nameOf(FileStatus file) {
    Matcher name = NAME.matcher(file.getPath().getName());
    if (!name.matches()) {
      throw new IllegalStateException(
          "No writer is known to have made " + file.getPath().getName());
    }
    return name;
  }

  private static long bytesOf(List<FileStatus> files) {
    return files.stream().mapToLong(FileStatus::getLen).sum();
  }

  long bytes() {
    return bytesOf(parts);
  }

  /** The parts that hold anything, or else the first. */
  List<Path> content() {
    List<Path> filled =
        parts.stream().filter(part -> part.getLen() > 0).map(FileStatus::getPath).collect(toList());
    return filled.isEmpty() ? singletonList(parts.get(0).getPath()) : filled;
  }

  /** Puts a file that holds all its rows, which may be one of the parts, in their place. */
  void replaceBy(Path whole, FileSystem files) throws IOException {
    for (FileStatus part : parts) {
      if (!part.getPath().equals(whole) && !files.delete(part.getPath(), false)) {
        throw new IOException("Cannot delete a part");
      }
    }
    if (!whole.equals(target) && (files.exists(target) || !files.rename(whole, target))) {
      throw new IOException("Cannot give a file the name " + target.getName());
    }
  }
}
