package org.lucet.engine.words;

import java.io.IOException;
import org.apache.lucene.search.CheckedIntConsumer;
import org.apache.lucene.search.DocIdStream;
import org.apache.lucene.search.LeafCollector;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.FixedBitSet;

/** One segment's visible matches: a list if they can only be few, and bits otherwise. */
public final class Found {
  /** Below one match in this many documents, a list is quicker than clearing and reading bits. */
  private static final int LIST_ONE_IN = 256;

  private FixedBitSet bits;
  private int[] docs;

  /** The length of the list, and of the part of it that earlier runs have made. */
  private int size;

  private int merged;

  Found(long most, int maxDoc) {
    if (most * LIST_ONE_IN < maxDoc) {
      docs = new int[(int) most];
    } else {
      bits = new FixedBitSet(maxDoc);
    }
  }

  Found(FixedBitSet bits) {
    this.bits = bits;
  }

  /** Null for a list. Do not change them. */
  public FixedBitSet bits() {
    return bits;
  }

  public int count() {
    return bits == null ? size : bits.cardinality();
  }

  /** Within a run, documents must ascend. */
  void add(Candidates batch) {
    if (bits == null) {
      System.arraycopy(batch.docs, 0, docs, size, batch.size);
      size += batch.size;
      return;
    }
    for (int i = 0; i < batch.size; i++) {
      bits.set(batch.docs[i]);
    }
  }

  void endRun() {
    if (bits == null && merged > 0 && size > merged) {
      int[] union = new int[docs.length];
      int length = 0;
      int left = 0;
      int right = merged;
      while (left < merged && right < size) {
        int least = Math.min(docs[left], docs[right]);
        union[length++] = least;
        left += docs[left] == least ? 1 : 0;
        right += docs[right] == least ? 1 : 0;
      }
      int from = left < merged ? left : right;
      int rest = left < merged ? merged - left : size - right;
      System.arraycopy(docs, from, union, length, rest);
      docs = union;
      size = length + rest;
    }
    merged = size;
  }

  void keepOnly(Bits live) {
    if (bits != null && live != null) {
      live.applyMask(bits, 0);
    }
  }

  public void forEach(CheckedIntConsumer<IOException> consumer) throws IOException {
    if (bits != null) {
      bits.forEach(0, bits.length(), 0, consumer);
    }
    for (int i = 0; i < size; i++) {
      consumer.accept(docs[i]);
    }
  }

  void giveTo(LeafCollector collector) throws IOException {
    if (bits != null) {
      collector.collect(new Stream(bits));
    }
    for (int i = 0; i < size; i++) {
      collector.collect(docs[i]);
    }
  }

  /** As {@link FixedBitSet#intoArray}, which goes on to {@code to} however soon it is full. */
  static int list(FixedBitSet bits, int from, int to, int[] docs) {
    long[] words = bits.getBits();
    int size = 0;
    long mask = -1L << from;
    int index = from >> 6;
    // Four at a time, whether the word has so many or not, spares most of the mispredictions.
    for (int whole = to >> 6; index < whole && size <= docs.length - 64; index++, mask = -1L) {
      long word = words[index] & mask;
      int end = size + Long.bitCount(word);
      for (int base = index << 6; size < end; size += 4) {
        docs[size] = base + Long.numberOfTrailingZeros(word);
        docs[size + 1] = base + Long.numberOfTrailingZeros(word &= word - 1);
        docs[size + 2] = base + Long.numberOfTrailingZeros(word &= word - 1);
        docs[size + 3] = base + Long.numberOfTrailingZeros(word &= word - 1);
        word &= word - 1;
      }
      size = end;
    }
    for (; (long) index << 6 < to; index++, mask = -1L) {
      for (long word = words[index] & mask; word != 0; word &= word - 1) {
        int doc = index << 6 | Long.numberOfTrailingZeros(word);
        if (size == docs.length || doc >= to) {
          return size;
        }
        docs[size++] = doc;
      }
    }
    return size;
  }

  private static final class Stream extends DocIdStream {
    private final FixedBitSet bits;
    private int next;

    Stream(FixedBitSet bits) {
      this.bits = bits;
    }

    /** Passes over the documents below {@code upTo}, and returns where they began. */
    private int pass(int upTo) {
      int from = next;
      next = Math.clamp(upTo, from, bits.length());
      return from;
    }

    @Override
    public void forEach(int upTo, CheckedIntConsumer<IOException> consumer) throws IOException {
      bits.forEach(pass(upTo), next, 0, consumer);
    }

    @Override
    public int count(int upTo) {
      return bits.cardinality(pass(upTo), next);
    }

    @Override
    public int intoArray(int upTo, int[] array) {
      int count = list(bits, pass(upTo), next, array);
      if (count == array.length) {
        next = array[count - 1] + 1;
      }
      return count;
    }

    @Override
    public boolean mayHaveRemaining() {
      return next < bits.length();
    }
  }
}
