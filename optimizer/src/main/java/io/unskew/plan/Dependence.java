package io.unskew.plan;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFBridge;

/**
 * What the value of a function call depends on. Hive's {@code deterministic} mark does not tell:
 * {@code lag} has it. So each of Hive's functions is classified in {@code functions.properties}.
 */
public enum Dependence {
  /** Only such a call may be evaluated elsewhere, or among other rows than Hive would show it. */
  OWN_ROW,
  OTHER_ROWS,
  /** Code or a file that the query names. */
  OUTSIDE,
  /** Chance, a counter or the task. */
  ATTEMPT,
  /** A user's function that calls itself deterministic. */
  USERS_CODE,
  /** A function of a Hive build that is not known here. */
  UNCLASSIFIED;

  private static final Map<String, String> CLASSIFIED = load();

  private static Map<String, String> load() {
    Properties lists = new Properties();
    try (InputStream in = Dependence.class.getResourceAsStream("functions.properties")) {
      lists.load(requireNonNull(in));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<String, String> byClass = new ConcurrentHashMap<>();
    for (String list : lists.stringPropertyNames()) {
      Arrays.stream(lists.getProperty(list).split(" ")).forEach(name -> byClass.put(name, list));
    }
    return byClass;
  }

  /** Of the call itself, whatever its arguments depend on. */
  public static Dependence of(ExprNodeGenericFuncDesc call) {
    GenericUDF function = call.getGenericUDF();
    boolean deterministic = FunctionRegistry.isDeterministic(function);
    if (!FunctionRegistry.isBuiltInFuncExpr(call)) {
      return deterministic ? USERS_CODE : ATTEMPT;
    }
    String list = CLASSIFIED.get(classOf(function).getSimpleName());
    if (list == null || (!deterministic && !list.equals(OUTSIDE.name()))) {
      return deterministic ? UNCLASSIFIED : ATTEMPT;
    }
    if (list.equals("FIXED_SECOND_ARGUMENT")) {
      List<ExprNodeDesc> arguments = call.getChildren();
      return arguments.stream().skip(1).flatMap(Expressions::columns).findAny().isPresent()
          ? OTHER_ROWS
          : OWN_ROW;
    }
    return valueOf(list);
  }

  /** The class that implements a function. */
  public static Class<?> classOf(GenericUDF function) {
    return function instanceof GenericUDFBridge
        ? ((GenericUDFBridge) function).getUdfClass()
        : function.getClass();
  }
}
