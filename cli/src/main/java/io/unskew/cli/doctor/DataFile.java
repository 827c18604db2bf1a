package io.unskew.cli.doctor;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file that holds some of the table's rows.
 *
 * @param misplaced whether it holds rows of a bucket other than the one in its name
 */
record DataFile(String path, long rows, long bytes, boolean misplaced) {
  private static final Pattern BUCKET_NAME = Pattern.compile("(?:bucket_)?(\\d{1,9})(?:[_.].*)?");
  private static final Pattern WHOLE_STREAM =
      Pattern.compile(".*\\.(gz|deflate|snappy|lz4|lzo|lzo_deflate|zst)");

  /** The bucket that Hive takes a file for, or -1. */
  static int bucketOf(String path) {
    Matcher name = BUCKET_NAME.matcher(path.substring(path.lastIndexOf('/') + 1));
    return name.matches() ? Integer.parseInt(name.group(1)) : -1;
  }

  int bucket() {
    return bucketOf(path);
  }

  String folder() {
    return path.substring(0, path.lastIndexOf('/'));
  }

  /** The folder without a transaction's or a union's subfolder. */
  String partition() {
    return folder().replaceFirst("/(base_|delta_|HIVE_UNION_SUBDIR_)[^/=]*(/[^=]*)?$", "");
  }

  /** Compressed with a codec that can be read only from the start. */
  boolean isOneStream() {
    return WHOLE_STREAM.matcher(path).matches();
  }

  DataFile withBytes(long size) {
    return new DataFile(path, rows, size, misplaced);
  }
}
