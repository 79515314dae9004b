package org.lucet.engine.words;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.LongHeap;

/**
 * The documents with the {@code n} greatest keys, and all that tie with the least of those. Few are
 * left for a collector that puts them in order and breaks the ties.
 */
public final class Contenders {
  private static final int FIRST_CAPACITY = 64;

  /** Takes one segment's survivors, in document order. */
  public interface Visitor {
    void visit(int doc, long key) throws IOException;
  }

  /** Opened for each segment that has survivors. */
  public interface Visitors {
    Visitor open(LeafReaderContext leaf) throws IOException;
  }

  private final int n;
  private final LongHeap greatest;
  private long floor = Long.MIN_VALUE;
  private int[] docs = new int[FIRST_CAPACITY];
  private long[] keys = new long[FIRST_CAPACITY];
  private int size;

  public Contenders(int n) {
    this.n = n;
    greatest = new LongHeap(Math.min(n, FIRST_CAPACITY));
  }

  /** The least key that can still survive. */
  public long floor() {
    return floor;
  }

  /** Each document may be offered once, in any order. */
  public void offer(int doc, long key) {
    if (key < floor) {
      return;
    }
    if (greatest.size() < n) {
      greatest.push(key);
    } else {
      greatest.updateTop(key);
    }
    if (greatest.size() == n) {
      floor = greatest.top();
    }
    if (size == docs.length) {
      dropBeaten();
      docs = ArrayUtil.grow(docs, size * 2);
      keys = ArrayUtil.growExact(keys, docs.length);
    }
    docs[size] = doc;
    keys[size++] = key;
  }

  private void dropBeaten() {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      docs[kept] = docs[i];
      keys[kept] = keys[i];
      kept += keys[i] >= floor ? 1 : 0;
    }
    size = kept;
  }

  public void forEach(List<LeafReaderContext> leaves, Visitors visitors) throws IOException {
    dropBeaten();
    long[] docsAndSlots = new long[size];
    for (int i = 0; i < size; i++) {
      docsAndSlots[i] = (long) docs[i] << Integer.SIZE | i;
    }
    Arrays.sort(docsAndSlots);
    LeafReaderContext leaf = null;
    Visitor visitor = null;
    for (long entry : docsAndSlots) {
      int doc = docs[(int) entry];
      if (leaf == null || doc >= leaf.docBase + leaf.reader().maxDoc()) {
        leaf = leaves.get(ReaderUtil.subIndex(doc, leaves));
        visitor = visitors.open(leaf);
      }
      visitor.visit(doc - leaf.docBase, keys[(int) entry]);
    }
  }
}
