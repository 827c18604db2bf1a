package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import io.unskew.hive.HiveCompat;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.hive.serde2.typeinfo.CharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.ListTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.MapTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.UnionTypeInfo;

/** Questions about how the values of a type compare. */
public final class Types {
  private Types() {}

  /**
   * Whether two values are equal only if they are serialized alike. 0.0 equals -0.0, and a map's
   * entries have no order.
   */
  public static boolean equalsByBytes(TypeInfo type) {
    return !isFloating(type)
        && !isPadded(type)
        && parts(type).noneMatch(MapTypeInfo.class::isInstance);
  }

  /** Whether the type is, or holds, a float or a double. */
  public static boolean isFloating(TypeInfo type) {
    return parts(type)
        .anyMatch(
            part ->
                part.equals(TypeInfoFactory.floatTypeInfo)
                    || part.equals(TypeInfoFactory.doubleTypeInfo));
  }

  /** Whether the type is, or holds, a CHAR, whose trailing blanks do not count. */
  public static boolean isPadded(TypeInfo type) {
    return parts(type).anyMatch(CharTypeInfo.class::isInstance);
  }

  /** Refuses a key of which a column fails {@code isAllowed}, and names that column's type. */
  public static void checkKey(
      Stream<TypeInfo> columns, Predicate<TypeInfo> isAllowed, Refusal refusal) throws Refused {
    refusal.ifAny(columns.filter(isAllowed.negate()).map(TypeInfo::getTypeName));
  }

  private static Stream<TypeInfo> parts(TypeInfo type) {
    return Stream.concat(Stream.of(type), members(type).stream().flatMap(Types::parts));
  }

  private static List<TypeInfo> members(TypeInfo type) {
    switch (type.getCategory()) {
      case LIST:
        return singletonList(((ListTypeInfo) type).getListElementTypeInfo());
      case MAP:
        return Arrays.asList(
            ((MapTypeInfo) type).getMapKeyTypeInfo(), ((MapTypeInfo) type).getMapValueTypeInfo());
      case STRUCT:
        return HiveCompat.fieldTypes((StructTypeInfo) type);
      case UNION:
        return ((UnionTypeInfo) type).getAllUnionObjectTypeInfos();
      default:
        return emptyList();
    }
  }
}
