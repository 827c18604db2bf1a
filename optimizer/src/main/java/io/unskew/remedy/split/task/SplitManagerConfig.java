package io.unskew.remedy.split.task;

import io.unskew.balance.SplitConstraints;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.tez.dag.api.UserPayload;
import org.apache.tez.dag.api.VertexManagerPluginDescriptor;

/** All that the server tells a {@link SplitManager}. */
@SuppressWarnings("serial") // With no fixed id, another build of Unskew refuses to read it.
public final class SplitManagerConfig implements Serializable {
  final SplitConstraints constraints;

  /** For each input, its vertex, or the members of its union. */
  final String[][] sources;

  /** The part of each source's tasks after which reducers start, if the load looks even. */
  final float startAt;

  private final String note;
  private final HashMap<String, String> fileSystemSettings;

  public SplitManagerConfig(
      SplitConstraints constraints,
      String[][] sources,
      float startAt,
      Path note,
      Map<String, String> fileSystemSettings) {
    this.constraints = constraints;
    this.sources = sources;
    this.startAt = startAt;
    this.note = note.toString();
    this.fileSystemSettings = new HashMap<>(fileSystemSettings);
  }

  public VertexManagerPluginDescriptor manager() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(this);
    }
    // Outside the object, so that it can be read even where that cannot.
    bytes.write(ByteBuffer.allocate(Integer.BYTES).putInt(constraints.lanes).array());
    return VertexManagerPluginDescriptor.create(SplitManager.class.getName())
        .setUserPayload(UserPayload.create(ByteBuffer.wrap(bytes.toByteArray())));
  }

  static SplitManagerConfig in(UserPayload payload) throws IOException, ClassNotFoundException {
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(payload.deepCopyAsArray()))) {
      return (SplitManagerConfig) in.readObject();
    }
  }

  /** The lanes of each of Hive's partitions. */
  static int lanesIn(UserPayload payload) {
    ByteBuffer bytes = payload.getPayload();
    return bytes.getInt(bytes.limit() - Integer.BYTES);
  }

  SplitDecisionFile note() throws IOException {
    Configuration conf = new Configuration();
    fileSystemSettings.forEach(conf::set);
    return new SplitDecisionFile(new Path(note), conf);
  }
}
