package io.unskew.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Fails any test during which the hook reported a fault. The hook survives its faults and the rows
 * stay right, so no comparison would notice that a remedy has stopped working. JUnit finds this
 * class by itself.
 */
public final class NoFaults implements InvocationInterceptor {
  /**
   * From the server, or from a task or the application master in this JVM. An operator's own logger
   * only repeats Hive's failures.
   */
  private static final Pattern FAULT =
      Pattern.compile(
          "io\\.unskew\\.audit: .*\"event\":\"fault\"|WARN +\\[.*?] io\\.unskew\\.(hook\\.|evidence\\.|\\S+\\.(SplitManager|LoadMeter):)");

  @Override
  public void interceptTestMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
      throws Throwable {
    run(test, context);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> call, ExtensionContext context)
      throws Throwable {
    run(test, context);
  }

  @Override
  public void interceptDynamicTest(
      Invocation<Void> test, DynamicTestInvocationContext call, ExtensionContext context)
      throws Throwable {
    run(test, context);
  }

  private static void run(Invocation<Void> test, ExtensionContext context) throws Throwable {
    long start = log().length();
    test.proceed();
    boolean staged =
        context
                .getTestMethod()
                .filter(method -> method.isAnnotationPresent(StagesAFault.class))
                .isPresent()
            || context
                .getTestClass()
                .filter(type -> type.isAnnotationPresent(StagesAFault.class))
                .isPresent();
    List<String> faults = staged ? List.of() : faultsAfter(start);
    if (!faults.isEmpty()) {
      throw new AssertionError("The hook met a fault:\n" + String.join("\n", faults));
    }
  }

  private static List<String> faultsAfter(long start) throws IOException {
    if (log().length() <= start) {
      return List.of();
    }
    try (InputStream in = new FileInputStream(log())) {
      in.skipNBytes(start);
      return new String(in.readAllBytes(), UTF_8).lines().filter(FAULT.asPredicate()).toList();
    }
  }

  /** It has no name until a Hive has started. */
  private static File log() {
    return new File(System.getProperty(EmbeddedHive.LOG_PROPERTY, ""));
  }
}
