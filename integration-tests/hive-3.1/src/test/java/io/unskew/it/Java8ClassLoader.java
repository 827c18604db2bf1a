package io.unskew.it;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;

/** Hive 3 and Tez 0.9 cast the system class loader to what it was on Java 8. */
public final class Java8ClassLoader extends URLClassLoader {
  public Java8ClassLoader(ClassLoader replaced) throws MalformedURLException {
    super(new URL[0], replaced.getParent());
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      addURL(new File(entry).toURI().toURL());
    }
  }
}
