package org.lucet.engine.invert;

import org.apache.lucene.util.BitUtil;

/**
 * Remembers a number for short ASCII words, and may forget any. A slot holds the word itself, so a
 * lookup reads one place in memory. One thread uses it.
 */
final class WordCache {
  static final int LONGEST = Long.BYTES + Integer.BYTES;
  static final int ABSENT = Integer.MIN_VALUE;

  private static final int MAX_SLOT_BITS = 18;
  private static final int GROWTH_BITS = 3;

  // A slot is two longs: eight bytes of the word, and then the number above its other four.
  private int slotBits = 6;
  private long[] slots = new long[2 << slotBits];
  private int stored;

  // The word that was last looked up.
  private long head;
  private int tail;

  /** Reads {@link #LONGEST} bytes from {@code start}, whatever the word's length. */
  int get(byte[] text, int start, int length) {
    long head = (long) BitUtil.VH_LE_LONG.get(text, start);
    int tail = (int) BitUtil.VH_LE_INT.get(text, start + Long.BYTES);
    head &= -1L >>> (Long.SIZE - Byte.SIZE * Math.min(length, Long.BYTES));
    tail &= (int) ((1L << (Byte.SIZE * Math.max(length - Long.BYTES, 0))) - 1);
    int slot = slot(head, tail);
    if (slots[slot] == head && (int) slots[slot + 1] == tail) {
      return (int) (slots[slot + 1] >> Integer.SIZE);
    }
    if (slots[slot + 2] == head && (int) slots[slot + 3] == tail) {
      return (int) (slots[slot + 3] >> Integer.SIZE);
    }
    this.head = head;
    this.tail = tail;
    return ABSENT;
  }

  /** Stores the number of the word that {@link #get} last missed. */
  void put(int number) {
    if (slotBits < MAX_SLOT_BITS && ++stored > 1 << (slotBits - 2)) {
      slotBits += GROWTH_BITS;
      slots = new long[2 << slotBits];
    }
    // The first of a pair is never replaced: common words tend to come first.
    int slot = slot(head, tail);
    slot += slots[slot] == 0 ? 0 : 2;
    slots[slot] = head;
    slots[slot + 1] = (long) number << Integer.SIZE | Integer.toUnsignedLong(tail);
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
