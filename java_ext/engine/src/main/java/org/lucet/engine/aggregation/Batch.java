package org.lucet.engine.aggregation;

import java.util.Arrays;
import org.apache.lucene.index.LeafReaderContext;

/**
 * Rows of one segment's documents and their owners, in document order. A document has a row for
 * each of its owners, and all of them are in the same batch.
 */
final class Batch {
  static final int FULL = 1024;

  /** Whether no document has two rows. */
  final boolean distinct;

  LeafReaderContext leaf;
  int[] docs;
  int[] owners;
  int size;

  Batch(boolean distinct, int[] docs, int[] owners) {
    this.distinct = distinct;
    this.docs = docs;
    this.owners = owners;
  }

  /** The row after the last one of {@code row}'s document. */
  int endOfDocument(int row) {
    int end = row + 1;
    while (end < size && docs[end] == docs[row]) {
      end++;
    }
    return end;
  }

  /** The first row from {@code row} on whose document is not before {@code doc}, or the size. */
  int firstFrom(int doc, int row) {
    for (int step = 64; step > 0; step /= 8) {
      while (row + step <= size && docs[row + step - 1] < doc) {
        row += step;
      }
    }
    return row;
  }

  Batch copy() {
    // With one owner every entry is zero for good, so the array can be shared.
    Batch copy =
        new Batch(
            distinct, Arrays.copyOf(docs, size), distinct ? owners : Arrays.copyOf(owners, size));
    copy.leaf = leaf;
    copy.size = size;
    return copy;
  }
}
