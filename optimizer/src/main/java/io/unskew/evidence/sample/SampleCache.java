package io.unskew.evidence.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.unskew.balance.KeyProfile;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The latest samples, within about 24 MB. A key digests the user, the query's way to the join and
 * the files read, so a sample is never found for another user or once a file has changed.
 */
final class SampleCache {
  private static final long MOST_BYTES = 16_000_000;
  private static final int MOST_SAMPLES = 256;

  private static final Map<String, KeyProfile> SAMPLES = new LinkedHashMap<>(16, 0.75f, true);

  private SampleCache() {}

  static String keyOf(String question, Collection<List<WeightedDraw<SampledFile>>> files) {
    StringBuilder text = new StringBuilder(question);
    for (List<WeightedDraw<SampledFile>> ofTable : files) {
      ofTable.forEach(
          file -> text.append('\n').append(file.item).append(' ').append(file.standsFor));
      text.append('\n');
    }
    try {
      return Base64.getEncoder()
          .encodeToString(
              MessageDigest.getInstance("SHA-256").digest(text.toString().getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }

  static synchronized @Nullable KeyProfile get(String key) {
    return SAMPLES.get(key);
  }

  static synchronized void put(String key, KeyProfile sample) {
    SAMPLES.put(key, sample);
    Iterator<KeyProfile> oldestFirst = SAMPLES.values().iterator();
    long bytes = SAMPLES.values().stream().mapToLong(KeyProfile::heapBytes).sum();
    while (bytes > MOST_BYTES || SAMPLES.size() > MOST_SAMPLES) {
      bytes -= oldestFirst.next().heapBytes();
      oldestFirst.remove();
    }
  }
}
