package org.lucet.engine.vector;

/** A quarter of the heap, for what only saves time. Thread-safe. */
final class HeapShare {
  private long free = Runtime.getRuntime().maxMemory() / 4;

  synchronized boolean tryTake(long bytes) {
    if (bytes > free) {
      return false;
    }
    free -= bytes;
    return true;
  }

  synchronized void giveBack(long bytes) {
    free += bytes;
  }
}
