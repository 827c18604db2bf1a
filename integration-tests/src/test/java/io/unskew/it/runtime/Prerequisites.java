package io.unskew.it.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Skips a test class, and says why, where this machine cannot run its Hive. With {@code
 * -Druntimes.required} it fails the class instead.
 */
public class Prerequisites implements ExecutionCondition {
  /** Failsafe sends System.err to a file, where nobody would see the reason. */
  private static final PrintStream TERMINAL =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);

  /** For a runtime that listens on every address, and so must not see a real network. */
  public static final class Isolated extends Prerequisites {
    @Override
    boolean listensEverywhere() {
      return true;
    }
  }

  /** The release that the build asked for; only the default runtime's module names none. */
  public static String hiveVersion() {
    return System.getProperty("hive.version", "4.0.1");
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    int release = Integer.getInteger("test.java.release", 17);
    if (Runtime.version().feature() < release) {
      return skip(context, "it needs JDK " + release + " or later: set -Dnewer.java.home");
    }
    if (listensEverywhere() && !hasOnlyLoopback()) {
      return skip(context, "it would listen on every address, and unshare or ip is not usable");
    }
    return ConditionEvaluationResult.enabled("This machine can run it");
  }

  boolean listensEverywhere() {
    return hiveVersion().startsWith("3.");
  }

  private static boolean hasOnlyLoopback() {
    try {
      return NetworkInterface.networkInterfaces()
          .flatMap(NetworkInterface::inetAddresses)
          .allMatch(InetAddress::isLoopbackAddress);
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ConditionEvaluationResult skip(ExtensionContext context, String reason) {
    if (Boolean.getBoolean("runtimes.required")) {
      throw new IllegalStateException("Hive " + hiveVersion() + " cannot run here: " + reason);
    }
    TERMINAL.printf(
        "Skipping %s on Hive %s: %s%n", context.getDisplayName(), hiveVersion(), reason);
    return ConditionEvaluationResult.disabled(reason);
  }
}
