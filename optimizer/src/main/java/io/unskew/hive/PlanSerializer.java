package io.unskew.hive;

import static io.unskew.hive.ByName.call;
import static io.unskew.hive.ByName.run;
import static io.unskew.hive.ByName.setField;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.SerializationUtilities;

/** Hive's pooled Kryo, by name, since its package differs between versions. */
final class PlanSerializer {
  private static final Class<?> HIVE = SerializationUtilities.class;

  private PlanSerializer() {}

  /** Serializes an operator with all that it refers to, and reads it back as a task would. */
  static Operator<?> roundTrip(Operator<?> operator) {
    Object kryo = call(HIVE, "borrowKryo");
    try {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      run(HIVE, "serializePlan", kryo, operator, bytes);
      forgetClassNames(kryo);
      InputStream in = new ByteArrayInputStream(bytes.toByteArray());
      Operator<?> copy = call(HIVE, "deserializePlan", kryo, in, operator.getClass());
      forgetClassNames(kryo);
      return copy;
    } finally {
      run(HIVE, "releaseKryo", kryo);
    }
  }

  /**
   * Kryo remembers the class that it found for a name. After ADD JAR or with hive.aux.jars.path,
   * each session has classes of its own under the same names, and would get another session's.
   */
  private static void forgetClassNames(Object kryo) {
    Object resolver = call(kryo, "getClassResolver");
    setField(resolver, "nameToClass", null);
  }
}
