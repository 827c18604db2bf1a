package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Refusal;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Marks the test that sets up a refusal for which {@link RefusalsIT} has no example. The test fails
 * unless the hook gives that refusal in its audit log meanwhile.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@ExtendWith(Gives.Check.class)
public @interface Gives {
  Refusal value();

  /** Reads the audit log around a test. */
  final class Check implements BeforeTestExecutionCallback, AfterTestExecutionCallback {
    private ServerLog log;

    @Override
    public void beforeTestExecution(ExtensionContext context) {
      log = new ServerLog(TestHive.get().embedded());
    }

    @Override
    public void afterTestExecution(ExtensionContext context) {
      Refusal refusal = context.getRequiredTestMethod().getAnnotation(Gives.class).value();
      assertThat(log.auditEntries().stream().map(entry -> entry.get("detail").asText()))
          .as("the verdicts of this test")
          .anyMatch(verdict -> verdict.contains(refusal.reason()), refusal.name());
    }
  }
}
