package io.unskew.it.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.StagesAFault;
import io.unskew.hook.SkewJoinHook;
import io.unskew.it.Comparison;
import io.unskew.it.Outcome;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A Hive build that lacks a class: the jar gets a class loader that cannot find it. */
@Tag("long")
@StagesAFault
class UnknownBuildIT {
  private final TestHive hive = Shop.open();

  /** One class for each step: the plan, the probe, the guards, the sample, the tasks. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "ExplainTask",
        "TezWork",
        "HiveAuthorizer",
        "FileSinkDesc",
        "OrcFile",
        "HiveKey",
        "OutputCollector"
      })
  void standsDownWithOneLine(String missing) throws IOException {
    Comparison join = queryWithout(missing);
    assertThat(join).isUntouched();
    assertThat(join.hooked().messages())
        .singleElement()
        .asString()
        .contains("this Hive build lacks", missing, "Hive's own plan is used");
  }

  @ParameterizedTest
  @ValueSource(strings = {"JSONObject", "MetricsFactory"})
  void carriesOnWithoutItsBookkeeping(String missing) throws IOException {
    Comparison join = queryWithout(missing);
    assertThat(join).isBalancedWithin(1.2);
    assertThat(join.hooked().messages()).hasSize(1);
  }

  private Comparison queryWithout(String missing) throws IOException {
    Outcome stock = hive.run(Shop.JOIN, "unskew.mode=off");
    ClassLoader complete = hive.session().conf().getClassLoader();
    try (URLClassLoader lacking = jarWithout(missing, complete)) {
      use(new Preferring(lacking, complete));
      return new Comparison(stock, hive.run(Shop.JOIN, "unskew.remedy=salt"));
    } finally {
      use(complete);
    }
  }

  private void use(ClassLoader loader) {
    hive.session().conf().setClassLoader(loader);
    Thread.currentThread().setContextClassLoader(loader);
  }

  private static boolean isInTheJar(String name) {
    return name.matches("io\\.unskew\\.(?!it\\.|embedded\\.).*");
  }

  private static URLClassLoader jarWithout(String missing, ClassLoader complete) {
    ClassLoader lacking =
        new ClassLoader(complete) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (isInTheJar(name) || name.endsWith("." + missing)) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    URL jar = SkewJoinHook.class.getProtectionDomain().getCodeSource().getLocation();
    return new URLClassLoader(new URL[] {jar}, lacking);
  }

  /** Lets Hive itself see all of its classes. */
  private static final class Preferring extends ClassLoader {
    private final ClassLoader jar;

    Preferring(ClassLoader jar, ClassLoader complete) {
      super(complete);
      this.jar = jar;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      return isInTheJar(name) ? jar.loadClass(name) : super.loadClass(name, resolve);
    }
  }
}
