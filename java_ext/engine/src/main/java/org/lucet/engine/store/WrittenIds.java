package org.lucet.engine.store;

import java.util.Arrays;

/**
 * Bloom filters of the hashes of the ids that one {@link Session} has written. They stop growing at
 * some millions of ids, and then are ever less often sure. One thread at a time uses it.
 */
public final class WrittenIds {
  private static final long MAX_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 128, 16 << 20);
  private static final int MAX_WORDS = Integer.highestOneBit((int) MAX_BYTES / Long.BYTES);
  private static final int IDS_PER_WORD = 2;
  private static final int GROWTH = 32;

  // The last one takes new ids.
  private long[][] filters = {new long[1 << 11]};
  private long inLast;

  WrittenIds() {}

  /** Notes an id, and returns true if it surely was not noted before. */
  public boolean add(long hash) {
    // A shift reads six bits of its distance. An id's bits share a word, to cost one cache miss.
    long bits = 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12) | 1L << (hash >>> 18);
    int place = (int) (hash >>> 24);
    for (long[] words : filters) {
      if ((words[place & (words.length - 1)] & bits) == bits) {
        return false;
      }
    }
    long[] last = filters[filters.length - 1];
    last[place & (last.length - 1)] |= bits;
    if (++inLast > IDS_PER_WORD * last.length && last.length < MAX_WORDS) {
      filters = Arrays.copyOf(filters, filters.length + 1);
      filters[filters.length - 1] = new long[Math.min(last.length * GROWTH, MAX_WORDS)];
      inLast = 0;
    }
    return true;
  }
}
