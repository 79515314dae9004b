package org.lucet.engine.invert;

import org.apache.lucene.util.BitUtil;

/**
 * Remembers a number for short ASCII words, and may forget any. A slot holds the word itself, so a
 * lookup reads one place in memory. One thread uses it.
 */
final class WordCache {
  static final int ABSENT = Integer.MIN_VALUE;

  private static final int LONGEST = Long.BYTES + Integer.BYTES;
  private static final int MAX_SLOT_BITS = 18;

  // A slot is two longs: eight bytes of the word, and then the number above its other four.
  // The number's sign bit is flipped, so that zero reads as absent.
  private int slotBits = 6;
  private long[] slots = new long[2 << slotBits];
  private int stored;

  /**
   * Reads {@link #LONGEST} bytes from {@code start}, whatever the word's length. No branch depends
   * on what a slot holds, so a loop of lookups waits for many cache misses at once.
   */
  int get(byte[] text, int start, int length) {
    long head = head(text, start, length);
    int tail = tail(text, start, length);
    int slot = slot(head, tail);
    int fits = (length - LONGEST - 1) >> 31;
    return ((held(slot, head, tail) | held(slot + 2, head, tail)) & fits) ^ ABSENT;
  }

  /** Zero if the slot has another word. */
  private int held(int slot, long head, int tail) {
    long second = slots[slot + 1];
    long difference = (slots[slot] ^ head) | ((int) second ^ tail);
    return (int) (second >> Integer.SIZE) & ~(int) ((difference | -difference) >> 63);
  }

  /** Ignores a word that is too long. */
  void put(byte[] text, int start, int length, int number) {
    if (length > LONGEST) {
      return;
    }
    if (slotBits < MAX_SLOT_BITS && ++stored > 1 << (slotBits - 1)) {
      long[] old = slots;
      slots = new long[2 << ++slotBits];
      for (int slot = 0; slot < old.length; slot += 2) {
        if (old[slot] != 0) {
          store(old[slot], old[slot + 1]);
        }
      }
    }
    long tail = Integer.toUnsignedLong(tail(text, start, length));
    store(head(text, start, length), (long) (number ^ ABSENT) << Integer.SIZE | tail);
  }

  /** The first of a pair of slots is never replaced: common words tend to come first. */
  private void store(long first, long second) {
    int slot = slot(first, (int) second);
    slot += slots[slot] == 0 ? 0 : 2;
    slots[slot] = first;
    slots[slot + 1] = second;
  }

  private static long head(byte[] text, int start, int length) {
    int past = length - Long.BYTES;
    int missing = -past & (past >> 31);
    return (long) BitUtil.VH_LE_LONG.get(text, start) & (-1L >>> Byte.SIZE * missing);
  }

  private static int tail(byte[] text, int start, int length) {
    int past = length - Long.BYTES;
    long mask = (1L << Byte.SIZE * (past & ~(past >> 31))) - 1;
    return (int) BitUtil.VH_LE_INT.get(text, start + Long.BYTES) & (int) mask;
  }

  /** Where the word's pair of slots starts. */
  private int slot(long head, int tail) {
    long hash = (head + tail * 0x632BE59BD9B4E019L) * 0x9E3779B97F4A7C15L;
    return (int) (hash >>> (Long.SIZE - slotBits + 1)) << 2;
  }

  long bytes() {
    return (long) slots.length * Long.BYTES;
  }
}
