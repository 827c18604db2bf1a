package io.unskew.hive;

import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.jspecify.annotations.Nullable;

/**
 * Reaches Hive's members by name and arguments. One that is missing raises a {@link LinkageError},
 * as a direct call would. A target that is a {@link Class} stands for its static methods.
 */
final class ByName {
  private ByName() {}

  static Class<?> hiveClass(String name) {
    try {
      return Class.forName("org.apache.hadoop.hive." + name, true, Operator.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new LinkageError("This Hive has no " + name, e);
    }
  }

  static boolean has(Object target, String name, Object... arguments) {
    return find(target, name, arguments).isPresent();
  }

  private static Optional<Method> find(Object target, String name, Object[] arguments) {
    return Arrays.stream(typeOf(target).getMethods())
        .filter(method -> method.getName().equals(name) && takes(method, arguments))
        .findFirst();
  }

  /** Hive 4.1 has overloads with as many parameters as the methods of earlier versions. */
  private static boolean takes(Method method, Object[] arguments) {
    MethodType boxed = MethodType.methodType(void.class, method.getParameterTypes()).wrap();
    return boxed.parameterCount() == arguments.length
        && IntStream.range(0, arguments.length)
            .allMatch(i -> arguments[i] == null || boxed.parameterType(i).isInstance(arguments[i]));
  }

  private static Class<?> typeOf(Object target) {
    return target instanceof Class ? (Class<?>) target : target.getClass();
  }

  private static Method method(Object target, String name, Object[] arguments) {
    return find(target, name, arguments)
        .orElseThrow(
            () -> new LinkageError("This Hive has no " + typeOf(target).getName() + "." + name));
  }

  static void run(Object target, String name, Object... arguments) {
    invoke(method(target, name, arguments), target, arguments);
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  static <T> T call(Object target, String name, Object... arguments) {
    return (T) invoke(method(target, name, arguments), target, arguments);
  }

  /** For a method without parameters that is not public. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  static <T> T callHidden(Object target, String name) {
    try {
      Method method = target.getClass().getDeclaredMethod(name);
      method.setAccessible(true);
      return (T) invoke(method, target, new Object[0]);
    } catch (NoSuchMethodException e) {
      throw new LinkageError("This Hive has no " + target.getClass().getName() + "." + name, e);
    }
  }

  private static Object invoke(Method method, Object target, Object[] arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw new IllegalStateException(method.getName() + " failed", e.getCause());
    } catch (IllegalAccessException e) {
      throw new LinkageError("This Hive hides " + method, e);
    }
  }

  static void setField(Object target, String name, @Nullable Object value) {
    set(field(target, name), target, value);
  }

  static Object getField(Object target, String name) {
    return fieldIfSet(target, name)
        .orElseThrow(() -> new LinkageError("This Hive has not set " + name));
  }

  static Optional<Object> fieldIfSet(Object target, String name) {
    return get(field(target, name), target);
  }

  static Field field(Object target, String name) {
    return fieldsOf(target)
        .filter(each -> each.getName().equals(name))
        .findFirst()
        .orElseThrow(
            () -> new LinkageError("This Hive has no " + typeOf(target).getName() + "." + name));
  }

  /** Returns a step that gives each field of {@code target} the value that it has now. */
  static Runnable remember(Object target) {
    Map<Field, Optional<Object>> values = new LinkedHashMap<>();
    fieldsOf(target)
        .filter(
            field ->
                !Modifier.isStatic(field.getModifiers()) && !Modifier.isFinal(field.getModifiers()))
        .forEach(field -> values.put(field, get(field, target)));
    return () -> values.forEach((field, value) -> set(field, target, value.orElse(null)));
  }

  private static Stream<Field> fieldsOf(Object target) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> type = typeOf(target); type != null; type = type.getSuperclass()) {
      fields.addAll(Arrays.asList(type.getDeclaredFields()));
    }
    return fields.stream();
  }

  private static Optional<Object> get(Field field, Object target) {
    try {
      field.setAccessible(true);
      return Optional.ofNullable(field.get(target));
    } catch (IllegalAccessException e) {
      throw new LinkageError("This Hive hides " + field, e);
    }
  }

  private static void set(Field field, Object target, @Nullable Object value) {
    try {
      field.setAccessible(true);
      field.set(target, value);
    } catch (IllegalAccessException e) {
      throw new LinkageError("This Hive hides " + field, e);
    }
  }
}
