package io.unskew.it.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.TestHive;
import io.unskew.plan.Dependence;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFBridge;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A new release of Hive may bring another function that reads more than its own row. */
@ExtendWith(Prerequisites.class)
class FunctionsIT {
  @Test
  @SuppressWarnings("deprecation") // Many of Hive's functions still extend UDF.
  void everyFunctionOfHivesIsClassified() throws ReflectiveOperationException {
    TestHive.get();
    Map<String, Dependence> byClass = new TreeMap<>();
    // The registry's names leave out the functions that only the planner calls.
    for (Object each :
        List.copyOf((Set<?>) field(field(FunctionRegistry.class, "system"), "builtIns"))) {
      Class<?> type = (Class<?>) each;
      if (GenericUDF.class.isAssignableFrom(type) || UDF.class.isAssignableFrom(type)) {
        GenericUDF function =
            UDF.class.isAssignableFrom(type)
                ? new GenericUDFBridge("f", false, type.getName())
                : (GenericUDF) type.getConstructor().newInstance();
        byClass.put(
            type.getSimpleName(),
            Dependence.of(
                new ExprNodeGenericFuncDesc(
                    TypeInfoFactory.voidTypeInfo, function, new ArrayList<>())));
      }
    }

    assertThat(byClass)
        .containsEntry("GenericUDFUpper", Dependence.OWN_ROW)
        .containsEntry("GenericUDFLag", Dependence.OTHER_ROWS)
        .containsEntry("GenericUDFReflect", Dependence.OUTSIDE)
        .containsEntry("UDFRand", Dependence.ATTEMPT);
    assertThat(byClass.keySet())
        .filteredOn(name -> byClass.get(name) == Dependence.UNCLASSIFIED)
        .as("classes to add to functions.properties")
        .isEmpty();
  }

  private static Object field(Object owner, String name) throws ReflectiveOperationException {
    Field field = (owner instanceof Class<?> type ? type : owner.getClass()).getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
