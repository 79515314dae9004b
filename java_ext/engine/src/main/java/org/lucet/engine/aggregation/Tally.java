package org.lucet.engine.aggregation;

import java.util.Arrays;
import org.apache.lucene.internal.hppc.LongCursor;
import org.apache.lucene.internal.hppc.LongIntHashMap;

/**
 * Counts longs. They go to a hash table until they prove to lie close together, and then to an
 * array over their range, so that memory follows what was counted and never the range alone.
 */
final class Tally {
  /** The distinct keys in order, and how often each was seen. */
  record Counts(long[] keys, long[] counts) {}

  private static final int SLOTS_PER_VALUE = 8;
  private static final int SLOTS_PER_KEY = 16;
  private static final int SMALL_WINDOW = 1 << 16;
  private static final int MAX_WINDOW = 1 << 26;

  private final LongIntHashMap outside = new LongIntHashMap();
  private int[] window = new int[0];
  private long base;
  private long min = Long.MAX_VALUE;
  private long max = Long.MIN_VALUE;
  private long keysInWindow;
  private long seen;
  private long misses;

  /** Whether an array from {@code min} to {@code max} is worth it for so many keys and values. */
  static boolean isDense(long min, long max, long keys, long values) {
    long slots = Math.max(keys * SLOTS_PER_KEY, Math.min(values * SLOTS_PER_VALUE, SMALL_WINDOW));
    return Long.compareUnsigned(max - min, Math.min(slots, MAX_WINDOW)) < 0;
  }

  void add(long[] keys, int size) {
    if (seen == 0 && size > 0) {
      for (int i = 0; i < size; i++) {
        include(keys[i]);
      }
      widen(size);
    }
    int[] counts = window;
    long first = base;
    for (int i = 0; i < size; i++) {
      long slot = keys[i] - first;
      if (slot >= 0 && slot < counts.length) {
        counts[(int) slot]++;
      } else {
        miss(keys[i]);
      }
    }
    seen += size;
    if (misses * SLOTS_PER_VALUE > window.length) {
      widen(seen);
    }
  }

  /**
   * Whether so many keys, all from {@code least} to {@code greatest}, can be counted straight into
   * the {@link #window}, which the caller then must do.
   */
  boolean reserve(long least, long greatest, int count) {
    if (!covers(least, greatest) && isDense(least, greatest, 0, seen + count)) {
      include(least);
      include(greatest);
      widen(seen + count);
    }
    boolean covered = covers(least, greatest);
    seen += covered ? count : 0;
    return covered;
  }

  int[] window() {
    return window;
  }

  int slot(long key) {
    return (int) (key - base);
  }

  private boolean covers(long least, long greatest) {
    return Long.compareUnsigned(least - base, window.length) < 0
        && Long.compareUnsigned(greatest - base, window.length) < 0;
  }

  /** The keys that are held outside the array, whose own size is bounded. */
  int overflow() {
    return outside.size();
  }

  Counts counts() {
    int size = outside.size();
    for (int count : window) {
      size += Integer.signum(count);
    }
    long[] keys = new long[size];
    int next = 0;
    for (int slot = 0; slot < window.length; slot++) {
      if (window[slot] > 0) {
        keys[next++] = base + slot;
      }
    }
    if (!outside.isEmpty()) {
      for (LongCursor key : outside.keys()) {
        keys[next++] = key.value;
      }
    }
    Arrays.sort(keys);
    long[] counts = new long[keys.length];
    for (int i = 0; i < keys.length; i++) {
      long slot = keys[i] - base;
      counts[i] = slot >= 0 && slot < window.length ? window[(int) slot] : outside.get(keys[i]);
    }
    return new Counts(keys, counts);
  }

  private void miss(long key) {
    outside.addTo(key, 1);
    include(key);
    misses++;
  }

  private void include(long key) {
    min = Math.min(min, key);
    max = Math.max(max, key);
  }

  /** Moves every count into a new array, with room to spare, if the keys are dense enough. */
  private void widen(long values) {
    if (!isDense(min, max, keysInWindow + outside.size(), values)) {
      return;
    }
    Counts known = counts();
    for (long key : known.keys()) {
      include(key);
    }
    int margin = (int) (max - min) / 4;
    window = new int[(int) (max - min) + 1 + 2 * margin];
    base = min - margin;
    for (int i = 0; i < known.keys().length; i++) {
      window[(int) (known.keys()[i] - base)] = (int) known.counts()[i];
    }
    keysInWindow = known.keys().length;
    if (!outside.isEmpty()) {
      outside.release();
    }
    misses = 0;
  }
}
