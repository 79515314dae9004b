package org.lucet.engine.words;

import java.util.Arrays;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.FixedBitSet;

/** A batch of one segment's documents, ascending, with what the clauses have found so far. */
final class Candidates {
  static final int FULL = 256;

  final int[] docs = new int[FULL];

  /** The frequency of the term that listed them. */
  final int[] listedFreqs = new int[FULL];

  /** The frequency of the clause being applied; 0 where it does not match. */
  final int[] freqs = new int[FULL];

  // Lucene sums the required and the optional clauses apart, and rounds each sum to a float.
  final double[] required = new double[FULL];
  final double[] optional = new double[FULL];

  int size;

  /** Before any clause is applied, drops the documents outside a set. */
  void screen(FixedBitSet set) {
    long[] words = set.getBits();
    int kept = 0;
    for (int i = 0; i < size; i++) {
      int doc = docs[i];
      docs[kept] = doc;
      listedFreqs[kept] = listedFreqs[i];
      kept += (int) (words[doc >> 6] >>> doc) & 1;
    }
    size = kept;
  }

  void screen(Bits live) {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      docs[kept] = docs[i];
      listedFreqs[kept] = listedFreqs[i];
      kept += live.get(docs[i]) ? 1 : 0;
    }
    size = kept;
  }

  void clearSums() {
    Arrays.fill(required, 0, size, 0);
    Arrays.fill(optional, 0, size, 0);
  }

  float score(int i) {
    return (float) required[i] + (float) optional[i];
  }

  /**
   * Keeps those that the last clause matched, or did not, and whose sum is {@code least} or more.
   */
  void keep(boolean matching, double least) {
    int kept = 0;
    for (int i = 0; i < size; i++) {
      if (freqs[i] != 0 == matching && required[i] + optional[i] >= least) {
        move(i, kept++);
      }
    }
    size = kept;
  }

  void keepFrom(double least) {
    if (least > 0) {
      Arrays.fill(freqs, 0, size, 1);
      keep(true, least);
    }
  }

  private void move(int from, int to) {
    docs[to] = docs[from];
    listedFreqs[to] = listedFreqs[from];
    required[to] = required[from];
    optional[to] = optional[from];
  }
}
