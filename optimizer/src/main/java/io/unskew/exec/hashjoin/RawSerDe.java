package io.unskew.exec.hashjoin;

import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde.serdeConstants;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.SerDeStats;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Writable;

/** Has Hive hand a reducer its keys and values as the bytes that were shuffled. */
public final class RawSerDe extends AbstractSerDe {
  /** Like {@code serialized}, but read by this class. */
  public static TableDesc insteadOf(TableDesc serialized) {
    TableDesc raw = (TableDesc) serialized.clone();
    raw.getProperties().setProperty(serdeConstants.SERIALIZATION_LIB, RawSerDe.class.getName());
    return raw;
  }

  @Override
  public void initialize(Configuration task, Properties table, Properties partition) {}

  /** Abstract in Hive 3, and gone in Hive 4. */
  public void initialize(Configuration task, Properties table) {}

  @Override
  public SerDeStats getSerDeStats() {
    return new SerDeStats();
  }

  @Override
  public Object deserialize(Writable bytes) {
    return bytes;
  }

  @Override
  public ObjectInspector getObjectInspector() {
    return PrimitiveObjectInspectorFactory.writableBinaryObjectInspector;
  }

  @Override
  public Class<? extends Writable> getSerializedClass() {
    return BytesWritable.class;
  }

  @Override
  public Writable serialize(Object bytes, ObjectInspector inspector) {
    return (BytesWritable) bytes;
  }
}
