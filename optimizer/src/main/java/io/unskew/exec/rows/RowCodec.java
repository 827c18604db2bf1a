package io.unskew.exec.rows;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.serde2.ByteStream;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.lazy.ByteArrayRef;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinaryFactory;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinaryObject;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinaryUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.BytesWritable;

/**
 * Turns a row of some columns into bytes, which are the same for equal rows, and back. Not
 * thread-safe.
 */
public final class RowCodec {
  private final ObjectInspector inspector;
  private final LazyBinaryObject<?> reader;
  private final ObjectInspector ofTheReader;
  private final ByteStream.Output out = new ByteStream.Output();
  private final LazyBinarySerDe.BooleanRef warned = new LazyBinarySerDe.BooleanRef(true);
  private final BytesWritable written = new BytesWritable();

  public RowCodec(List<ObjectInspector> columns) {
    inspector = structOf(columns);
    ofTheReader =
        LazyBinaryUtils.getLazyBinaryObjectInspectorFromTypeInfo(
            TypeInfoUtils.getTypeInfoFromObjectInspector(inspector));
    reader = LazyBinaryFactory.createLazyBinaryObject(ofTheReader);
  }

  private static StructObjectInspector structOf(List<ObjectInspector> columns) {
    return ObjectInspectorFactory.getStandardStructObjectInspector(
        IntStream.range(0, columns.size()).mapToObj(i -> "c" + i).collect(toList()), columns);
  }

  /** Valid until the next call. */
  public BytesWritable write(Object[] row) throws IOException {
    out.reset();
    try {
      LazyBinarySerDe.serialize(out, row, inspector, true, warned);
    } catch (SerDeException e) {
      throw new IOException(e);
    }
    written.set(out.getData(), 0, out.getLength());
    return written;
  }

  /** As Hive's standard writable objects, which the caller may keep. */
  public Object[] read(byte[] bytes, int start, int length) {
    ByteArrayRef reference = new ByteArrayRef();
    reference.setData(bytes);
    reader.init(reference, start, length);
    return ((List<?>)
            ObjectInspectorUtils.copyToStandardObject(
                reader.getObject(), ofTheReader, ObjectInspectorCopyOption.WRITABLE))
        .toArray();
  }
}
