package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.LeafReaderContext;

/** The pairs of an owner and a key that have documents, in order of owner and then of key. */
final class Groups {
  /** In place of a group's index: a bucket without documents. */
  static final int EMPTY = -1;

  final Vocabulary vocabulary;
  private final Documents documents;
  private final boolean keepsAbsent;
  private final long width;
  private final long[] cells;
  private final long[] counts;

  /** Groups the documents that {@code vocabulary} was made from. */
  static Groups of(Vocabulary vocabulary, Documents documents, Aggregations request)
      throws IOException {
    return documents.owners == 1
        ? new Groups(vocabulary, documents)
        : new Groups(vocabulary, documents, false, request);
  }

  private Groups(Vocabulary vocabulary, Documents documents) {
    this.vocabulary = vocabulary;
    this.documents = documents;
    keepsAbsent = false;
    width = vocabulary.size() + 1L;
    counts = vocabulary.counts();
    cells = new long[counts.length];
    Arrays.setAll(cells, rank -> rank);
  }

  /**
   * Groups any of the documents that {@code vocabulary} was made from. With {@code keepsAbsent},
   * those without a value take the rank after the last.
   */
  Groups(Vocabulary vocabulary, Documents documents, boolean keepsAbsent, Aggregations request)
      throws IOException {
    this.vocabulary = vocabulary;
    this.documents = documents;
    this.keepsAbsent = keepsAbsent;
    width = vocabulary.size() + 1L;
    Tally tally = new Tally();
    documents.read(leaf -> {
      Column.Reader reader = cells(leaf);
      return batch -> {
        Values values = reader.read(batch);
        tally.add(values.longs, values.size);
        request.combinations.require(tally.overflow());
      };
    });
    Tally.Counts found = tally.counts();
    cells = found.keys();
    counts = found.counts();
    request.combinations.require(cells.length);
  }

  int size() {
    return cells.length;
  }

  int owner(int group) {
    return (int) (cells[group] / width);
  }

  int rank(int group) {
    return (int) (documents.owners == 1 ? cells[group] : cells[group] % width);
  }

  long count(int group) {
    return counts[group];
  }

  /** The first group of {@code owner} or, if it has none, of a later owner. */
  int start(int owner) {
    int found = Arrays.binarySearch(cells, owner * width);
    return found < 0 ? -1 - found : found;
  }

  /** Null for the documents without a value. */
  Object label(int group) throws IOException {
    return rank(group) == vocabulary.size() ? null : vocabulary.label(rank(group));
  }

  /** The documents of some groups, each owned by its group's place in {@code chosen}. */
  Documents members(int[] chosen) {
    long[] wanted = new long[chosen.length];
    Arrays.setAll(wanted, i -> chosen[i] == EMPTY ? -1 : cells[chosen[i]]);
    Lookup buckets = new Lookup(wanted, documents.sizeIfRead());
    return documents.derive(
        chosen.length,
        (leaf, out) -> {
          Column.Reader reader = cells(leaf);
          return batch -> {
            Values values = reader.read(batch);
            for (int i = 0; i < values.size; i++) {
              int bucket = buckets.find(values.longs[i]);
              if (bucket >= 0) {
                out.add(batch.docs[values.rows[i]], bucket);
              }
            }
          };
        });
  }

  private Column.Reader cells(LeafReaderContext leaf) throws IOException {
    Column.Reader ranks = vocabulary.open(leaf);
    return batch -> {
      Values values = ranks.read(batch);
      if (keepsAbsent) {
        values.filled(batch.size, vocabulary.size());
      }
      if (documents.owners > 1) {
        for (int i = 0; i < values.size; i++) {
          values.longs[i] += batch.owners[values.rows[i]] * width;
        }
      }
      return values;
    };
  }
}
