package org.lucet.engine;

import java.lang.reflect.Field;
import java.util.Map;
import org.apache.lucene.util.VectorUtil;
import org.apache.lucene.util.Version;

/** What is running, as the running classes report it. */
public final class Environment {
  private Environment() {}

  static Map<String, Object> describe() {
    return Map.of(
        "lucene", Version.LATEST.toString(),
        "java", System.getProperty("java.version"),
        "simd", usesVectorApi(),
        "heap", Runtime.getRuntime().maxMemory());
  }

  // The module's presence proves nothing: Lucene declines it on some JVMs and processors, and
  // shows its choice only in this field.
  public static boolean usesVectorApi() {
    try {
      Field chosen = VectorUtil.class.getDeclaredField("IMPL");
      chosen.setAccessible(true);
      return chosen.get(null).getClass().getSimpleName().startsWith("Panama");
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
