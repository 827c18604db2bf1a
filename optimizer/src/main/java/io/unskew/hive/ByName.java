package io.unskew.hive;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;

/**
 * Reaches Hive's members by name and arity. One that is missing raises a {@link LinkageError}, as a
 * direct call would. A target that is a {@link Class} stands for its static methods.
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

  static boolean has(Object target, String name, int arity) {
    return find(target, name, arity).isPresent();
  }

  private static Optional<Method> find(Object target, String name, int arity) {
    return Arrays.stream(typeOf(target).getMethods())
        .filter(method -> method.getName().equals(name) && method.getParameterCount() == arity)
        .findFirst();
  }

  private static Class<?> typeOf(Object target) {
    return target instanceof Class ? (Class<?>) target : target.getClass();
  }

  private static Method method(Object target, String name, int arity) {
    return find(target, name, arity)
        .orElseThrow(
            () -> new LinkageError("This Hive has no " + typeOf(target).getName() + "." + name));
  }

  /** Looks the method up now, so that the later call cannot fail for lack of it. */
  static Runnable bind(Object target, String name, Object... arguments) {
    Method method = method(target, name, arguments.length);
    return () -> invoke(method, target, arguments);
  }

  static void run(Object target, String name, Object... arguments) {
    bind(target, name, arguments).run();
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  static <T> T call(Object target, String name, Object... arguments) {
    return (T) invoke(method(target, name, arguments.length), target, arguments);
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

  static void setField(Operator<?> operator, String name, Object value) {
    try {
      Field field = Operator.class.getDeclaredField(name);
      field.setAccessible(true);
      field.set(operator, value);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Hive has no Operator." + name, e);
    }
  }
}
