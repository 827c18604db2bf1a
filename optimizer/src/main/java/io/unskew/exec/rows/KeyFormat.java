package io.unskew.exec.rows;

import io.unskew.hive.TaskInternals;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.binarysortable.InputByteBuffer;
import org.apache.hadoop.hive.serde2.binarysortable.fast.BinarySortableDeserializeRead;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** How a join's sinks serialize its key, and which of its columns match on NULL. */
public final class KeyFormat implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Pattern WITH_A_ZONE =
      Pattern.compile("timestamp with local time zone(\\('[^']*'\\))?");

  public final TypeInfo[] types;
  private final boolean[] descending;
  private final byte[] nullMarkers;
  private final byte[] valueMarkers;
  private final boolean[] nullSafe;

  public KeyFormat(TableDesc key, IntPredicate isNullSafe) {
    String order = key.getProperties().getProperty("serialization.sort.order");
    String nullOrder = key.getProperties().getProperty("serialization.sort.order.null");
    types = typesOf(key);
    descending = new boolean[types.length];
    nullMarkers = new byte[types.length];
    valueMarkers = new byte[types.length];
    nullSafe = new boolean[types.length];
    for (int i = 0; i < types.length; i++) {
      descending[i] = order.charAt(i) == '-';
      boolean nullsFirst = nullOrder.charAt(i) == 'a';
      nullMarkers[i] = (byte) (nullsFirst == descending[i] ? 1 : 0);
      valueMarkers[i] = (byte) (1 - nullMarkers[i]);
      nullSafe[i] = isNullSafe.test(i);
    }
  }

  /** The column types of a sink's serialized key or value. */
  public static TypeInfo[] typesOf(TableDesc serialized) {
    String types = serialized.getProperties().getProperty("columns.types");
    List<TypeInfo> parsed = new ArrayList<>();
    if (!types.isEmpty()) {
      parsed.addAll(TypeInfoUtils.getTypeInfosFromTypeString(types));
    }
    return parsed.toArray(new TypeInfo[0]);
  }

  /**
   * Hive's reader knows no timestamp with a time zone. It is read as a plain one, which has the
   * same bytes.
   */
  public BinarySortableDeserializeRead reader() {
    TypeInfo[] readable =
        Arrays.stream(types)
            .map(type -> WITH_A_ZONE.matcher(type.getTypeName()).replaceAll("timestamp"))
            .map(TypeInfoUtils::getTypeInfoFromTypeString)
            .toArray(TypeInfo[]::new);
    return new BinarySortableDeserializeRead(readable, true, descending, nullMarkers, valueMarkers);
  }

  /** Finds where a serialized key's first columns end. Not thread-safe. */
  public interface PrefixFinder {
    int lengthIn(byte[] key, int length) throws IOException;
  }

  public PrefixFinder prefixOf(int columns) {
    BinarySortableDeserializeRead reader = reader();
    InputByteBuffer position = TaskInternals.bufferOf(reader);
    return (key, length) -> {
      reader.set(key, 0, length);
      for (int column = 0; column < columns; column++) {
        reader.readNextField();
      }
      return position.tell();
    };
  }

  /** For a few keys only. */
  public int lengthOfPrefix(byte[] key, int columns) {
    try {
      return prefixOf(columns).lengthIn(key, key.length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean isDescending(int column) {
    return descending[column];
  }

  public byte[] allNull() {
    byte[] key = nullMarkers.clone();
    for (int i = 0; i < key.length; i++) {
      key[i] = (byte) (descending[i] ? ~key[i] : key[i]);
    }
    return key;
  }

  /** Tells the keys that can match from those with a NULL that cannot. Not thread-safe. */
  public interface MatchTest {
    boolean canMatch(byte[] key, int length) throws IOException;

    default boolean canMatch(HiveKey key) throws IOException {
      return canMatch(key.getBytes(), key.getDistKeyLength());
    }
  }

  public MatchTest matchTest() {
    BinarySortableDeserializeRead reader = reader();
    return (key, length) -> {
      reader.set(key, 0, length);
      for (int column = 0; column < types.length; column++) {
        if (!reader.readNextField() && !nullSafe[column]) {
          return false;
        }
      }
      return true;
    };
  }
}
