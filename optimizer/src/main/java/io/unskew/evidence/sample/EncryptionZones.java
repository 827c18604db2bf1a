package io.unskew.evidence.sample;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.TezGraph;
import io.unskew.plan.Stage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.MapWork;

/** Asks the file systems whether a stage reads or writes in an encryption zone. */
public final class EncryptionZones {
  /** These have no zones, and Hive does not keep their rows out of its scratch folder. */
  private static final Pattern OBJECT_STORE = Pattern.compile("s3[an]?|abfss?|wasbs?|gs|oss");

  private final HiveConf conf;
  private final Deadline deadline;
  private final IdentityHashMap<Object, Boolean> answers = new IdentityHashMap<>();

  public EncryptionZones(HiveConf conf, Deadline deadline) {
    this.conf = conf;
    this.deadline = deadline;
  }

  /** True unless each of its folders was seen to lie outside one, before the deadline. */
  public boolean mayHoldRowsOf(Stage stage) {
    return answers.computeIfAbsent(stage.task(), task -> mayHoldAny(foldersOf(stage)));
  }

  /** A partition can lie in another zone than its table. */
  private static Set<Path> foldersOf(Stage stage) {
    Set<Path> folders = new HashSet<>();
    for (BaseWork vertex : stage.vertices()) {
      for (BaseWork work : TezGraph.worksOf(vertex)) {
        if (work instanceof MapWork) {
          folders.addAll(HiveCompat.aliasesByPath((MapWork) work).keySet());
        }
        for (Operator<?> operator : work.getAllOperators()) {
          if (operator.getConf() instanceof FileSinkDesc) {
            folders.add(((FileSinkDesc) operator.getConf()).getDirName());
          }
        }
      }
    }
    return folders;
  }

  private boolean mayHoldAny(Set<Path> folders) {
    List<Path> all = new ArrayList<>(folders);
    AtomicInteger plain = new AtomicInteger();
    try {
      deadline.run(
          new Source("", folders),
          FolderSizes.LEAST_TIME,
          reading ->
              reading.forEach(all.size(), i -> plain.addAndGet(isEncrypted(all.get(i)) ? 0 : 1)));
    } catch (HiveException | IOException unanswered) {
      return true;
    }
    return plain.get() < all.size();
  }

  /** A folder that is yet to be made will lie in its parent's zone. */
  private boolean isEncrypted(Path folder) throws IOException {
    if (OBJECT_STORE.matcher(String.valueOf(folder.toUri().getScheme())).matches()) {
      return false;
    }
    try {
      return folder.getFileSystem(conf).getFileStatus(folder).isEncrypted();
    } catch (FileNotFoundException missing) {
      return !folder.isRoot() && isEncrypted(folder.getParent());
    }
  }
}
