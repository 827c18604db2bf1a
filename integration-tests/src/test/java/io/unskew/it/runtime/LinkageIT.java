package io.unskew.it.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Links all of the jar against this runtime, also the paths that no query here takes. */
@Tag("long")
@ExtendWith(Prerequisites.class)
class LinkageIT {
  private static final Path JAR =
      Path.of(System.getProperty("root.dir"), "hook/target/unskew-hook.jar");
  private static final Pattern REFERENCE =
      Pattern.compile(
          "= (Field|Method|InterfaceMethod)ref .*// ([\\w/$]+)\\.\"?([^\":]+)\"?:(\\S+)");

  @Test
  void holdsOnlyItsOwnClassesAsJava8Bytecode() throws IOException {
    assertThat(classNames()).isNotEmpty().allMatch(name -> name.startsWith("io.unskew."));
    try (JarFile jar = new JarFile(JAR.toFile())) {
      for (String name : classNames()) {
        try (InputStream in = jar.getInputStream(jar.getEntry(name.replace('.', '/') + ".class"))) {
          assertThat(in.readNBytes(8)[7])
              .as("major version of " + name)
              .isLessThanOrEqualTo((byte) 52);
        }
      }
    }
  }

  @Test
  void findsEveryFieldAndMethodThatItRefersTo() throws Exception {
    List<MatchResult> references = new ArrayList<>();
    Set<String> missing = new TreeSet<>();
    Iterator<String> listings = disassemble(ownClasses()).iterator();
    for (Class<?> user : ownClasses()) {
      MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(user, MethodHandles.lookup());
      for (MatchResult reference : REFERENCE.matcher(listings.next()).results().toList()) {
        references.add(reference);
        if (!reference.group(2).startsWith("java/") && !resolves(reference, lookup)) {
          missing.add(user.getSimpleName() + " needs " + reference.group().split("// ")[1]);
        }
      }
    }
    assertThat(references).anyMatch(reference -> reference.group(2).endsWith("/HiveConf"));
    assertThat(missing).isEmpty();
  }

  @Test
  void implementsEveryAbstractMethodThatItInherits() throws Exception {
    List<Method> unimplemented = new ArrayList<>();
    for (Class<?> type : ownClasses()) {
      if (!Modifier.isAbstract(type.getModifiers())) {
        Set<String> implemented = new HashSet<>();
        Stream.concat(
                Stream.of(type.getMethods()),
                Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                    .flatMap(owner -> Stream.of(owner.getDeclaredMethods()))
                    .filter(method -> Modifier.isProtected(method.getModifiers())))
            .filter(
                method -> implemented.add(method.getName() + List.of(method.getParameterTypes())))
            .filter(method -> Modifier.isAbstract(method.getModifiers()))
            .forEach(unimplemented::add);
      }
    }
    assertThat(unimplemented).isEmpty();
  }

  private static boolean resolves(MatchResult reference, MethodHandles.Lookup lookup) {
    String kind = reference.group(1);
    String name = reference.group(3);
    try {
      Class<?> owner = lookup.findClass(reference.group(2).replace('/', '.'));
      if (kind.equals("Field")) {
        Class<?> type = methodType("()" + reference.group(4)).returnType();
        return finds(() -> lookup.findGetter(owner, name, type))
            || finds(() -> lookup.findStaticGetter(owner, name, type));
      }
      MethodType type = methodType(reference.group(4));
      if (name.equals("<init>")) {
        // A lookup would refuse the protected constructor that a subclass may call.
        return finds(() -> owner.getDeclaredConstructor(type.parameterArray()));
      }
      return owner.isInterface() == kind.equals("InterfaceMethod")
          && (finds(() -> lookup.findVirtual(owner, name, type))
              || finds(() -> lookup.findStatic(owner, name, type)));
    } catch (ReflectiveOperationException | TypeNotPresentException e) {
      return false;
    }
  }

  private static boolean finds(Callable<?> search) {
    try {
      search.call();
      return true;
    } catch (Exception notFound) {
      return false;
    }
  }

  private static MethodType methodType(String descriptor) {
    return MethodType.fromMethodDescriptorString(descriptor, LinkageIT.class.getClassLoader());
  }

  private static List<String> disassemble(List<Class<?>> types) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    String[] arguments =
        Stream.concat(Stream.of("-v", "-cp", JAR.toString()), types.stream().map(Class::getName))
            .toArray(String[]::new);
    // ToolProvider.findFirst asks the system class loader, which the Hive 3 tests replace.
    ToolProvider javap =
        ServiceLoader.load(ModuleLayer.boot(), ToolProvider.class).stream()
            .map(ServiceLoader.Provider::get)
            .filter(tool -> tool.name().equals("javap"))
            .findFirst()
            .orElseThrow();
    assertThat(javap.run(out, out, arguments)).isZero();
    return Stream.of(text.toString().split("Classfile jar:")).skip(1).toList();
  }

  private static List<Class<?>> ownClasses() throws IOException, ClassNotFoundException {
    List<Class<?>> classes = new ArrayList<>();
    for (String name : classNames()) {
      if (!name.startsWith("io.unskew.shaded.")) {
        classes.add(Class.forName(name, false, LinkageIT.class.getClassLoader()));
      }
    }
    return classes;
  }

  private static List<String> classNames() throws IOException {
    try (JarFile jar = new JarFile(JAR.toFile())) {
      return jar.stream()
          .map(JarEntry::getName)
          .filter(name -> name.endsWith(".class"))
          .map(name -> name.replaceFirst("\\.class$", "").replace('/', '.'))
          .toList();
    }
  }
}
