package io.unskew.evidence.sample;

import static java.util.stream.Collectors.toCollection;

import java.util.Collection;
import java.util.TreeSet;
import org.apache.hadoop.fs.Path;

/** Where a job reads. Jobs with the same source are likely to hang together. */
final class Source {
  final String fileSystems;
  final String table;

  Source(String table, Collection<Path> folders) {
    this.fileSystems =
        folders.stream()
            .map(Path::toUri)
            .map(uri -> uri.getScheme() + "://" + uri.getAuthority())
            .collect(toCollection(TreeSet::new))
            .toString();
    this.table = fileSystems + table;
  }
}
