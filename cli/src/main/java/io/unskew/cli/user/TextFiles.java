package io.unskew.cli.user;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The user's files, in UTF-8 unless the user says otherwise. */
public final class TextFiles {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private TextFiles() {}

  public static String read(Path file) {
    return read(file, UTF_8);
  }

  public static String read(Path file, Charset encoding) {
    try {
      String text = Files.readString(file, encoding);
      return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    } catch (IOException e) {
      throw cannotRead(file, e);
    }
  }

  public static void write(Path file, String text) {
    try {
      Files.writeString(file, text);
    } catch (IOException e) {
      throw new UserError("cannot write " + file + ": " + cause(e), e);
    }
  }

  /** A text file in the jar, beside {@code owner}. */
  public static String resource(Class<?> owner, String name) {
    try (InputStream in = requireNonNull(owner.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The files themselves, and those in the folders and below whose names {@code isWanted} accepts.
   */
  public static List<Path> expand(List<Path> filesAndFolders, Predicate<String> isWanted) {
    List<Path> files = new ArrayList<>();
    for (Path path : filesAndFolders) {
      try (Stream<Path> all = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
        all.filter(file -> !Files.isDirectory(file))
            .filter(
                file ->
                    file.equals(path)
                        || isWanted.test(file.getFileName().toString().toLowerCase(Locale.ROOT)))
            .sorted()
            .forEach(files::add);
      } catch (UncheckedIOException e) {
        throw cannotRead(path, requireNonNull(e.getCause()));
      } catch (IOException e) {
        throw cannotRead(path, e);
      }
    }
    return files.stream().distinct().toList();
  }

  public static UserError cannotRead(Path file, IOException failure) {
    return new UserError("cannot read " + file + ": " + cause(failure), failure);
  }

  private static String cause(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "no such file or folder";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (failure instanceof CharacterCodingException) {
      return "it is in another encoding: save it as UTF-8, or name the right one with --encoding";
    }
    return String.valueOf(failure.getMessage());
  }
}
