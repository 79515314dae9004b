package org.lucet.engine.ingest;

/**
 * A Bloom filter of ids' hashes. Its size is fixed, so past some tens of millions of ids it is
 * seldom sure. One thread uses it.
 */
final class SeenIds {
  private static final long MAX_BYTES = 16 << 20;
  private static final int HEAP_SHARE = 128;

  private final long[] words;

  SeenIds() {
    long bytes = Math.min(Runtime.getRuntime().maxMemory() / HEAP_SHARE, MAX_BYTES);
    words = new long[Integer.highestOneBit((int) bytes / Long.BYTES)];
  }

  /** Notes an id, and returns true if it surely was not noted before. */
  boolean add(long hash) {
    // A shift reads six bits of its distance. An id's bits share a word, to cost one cache miss.
    long bits = 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12) | 1L << (hash >>> 18);
    int at = (int) (hash >>> 24) & (words.length - 1);
    boolean isNew = (words[at] & bits) != bits;
    words[at] |= bits;
    return isNew;
  }
}
