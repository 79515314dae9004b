package org.lucet.engine.ingest;

/**
 * Frees flushed buffers during a bulk load. The parallel collector would first grow the heap to its
 * limit, and touching new memory costs more than collecting does. Thread-safe.
 */
final class Garbage {
  /** Set along with Lucet's own choice of collector. */
  private static final boolean OURS_TO_COLLECT = Boolean.getBoolean("lucet.collect");

  private static final long TOLERATED_BYTES = 1L << 30;

  private static long live;

  private Garbage() {}

  static synchronized void collectIfPlenty() {
    long used = used();
    live = Math.min(live, used);
    if (OURS_TO_COLLECT && used - live > Math.max(live, TOLERATED_BYTES)) {
      System.gc();
      live = used();
    }
  }

  private static long used() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
