package io.unskew.exec.stitch;

import static java.util.stream.Collectors.toList;

import io.unskew.exec.AddedOperator;
import io.unskew.exec.ExplainedDesc;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;

/**
 * Runs in the containers of a stitch. A row is the number of a batch, each of whose jobs it does.
 */
final class Stitcher extends AddedOperator<Stitcher.Desc> {
  private static final long serialVersionUID = 1L;

  Stitcher() {}

  Stitcher(Operator<?> scan, List<List<Job>> batches) {
    super("STITCH", scan, new Desc(batches));
  }

  /** Some parts, and where the file that holds them all is to be. */
  static final class Job implements Serializable {
    private static final long serialVersionUID = 1L;
    private final StitchFormat format;
    private final Map<String, String> settings;
    private final List<String> parts;
    private final String whole;

    Job(StitchFormat format, Map<String, String> settings, List<Path> parts, Path whole) {
      this.format = format;
      this.settings = settings;
      this.parts = parts.stream().map(Path::toString).collect(toList());
      this.whole = whole.toString();
    }

    /** Two attempts write the same rows, so it does not matter whose file gets the name. */
    private void run(Configuration task) throws IOException {
      Configuration conf = new Configuration(task);
      settings.forEach(conf::set);
      Path target = new Path(whole);
      Path draft = target.suffix("-" + UUID.randomUUID());
      format.appender.stitch(parts.stream().map(Path::new).collect(toList()), draft, conf);
      FileSystem files = target.getFileSystem(conf);
      if (!files.rename(draft, target) && !files.exists(target)) {
        throw new IOException("Cannot rename " + draft);
      }
    }
  }

  @Override
  public void process(Object row, int tag) throws HiveException {
    Object batch =
        ((StructObjectInspector) inputObjInspectors[0]).getStructFieldsDataAsList(row).get(0);
    for (Job job : conf.batches.get(Integer.parseInt(batch.toString()))) {
      try {
        job.run(getConfiguration());
      } catch (IOException e) {
        throw new HiveException(e);
      }
      count("FILES_STITCHED", job.parts.size());
    }
  }

  /** All tasks' work. */
  static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;
    private final List<List<Job>> batches;

    private Desc(List<List<Job>> batches) {
      this.batches = batches;
    }
  }
}
