package org.lucet.engine.aggregation;

import java.io.IOException;
import org.lucet.engine.wire.Node;

/**
 * The distinct keys of some documents, over all segments. A key's <em>rank</em> is its place among
 * them in order, so buckets are told apart and compared without reading any term. As a column it
 * gives ranks, for any of the documents that it was made from.
 */
interface Vocabulary extends Column.Source {
  /** For each rank, the rows that have its key. */
  long[] counts();

  /** The key as Python is told it. */
  Object label(int rank) throws IOException;

  default int size() {
    return counts().length;
  }

  /** Takes {@code [column, missing value or null]}. */
  static Vocabulary of(Node source, Documents documents) throws IOException {
    return Column.holdsTerms(source)
        ? GlobalOrdinals.vocabulary(source, documents)
        : new NumberVocabulary(Column.stored(source, true), key -> key, documents);
  }
}
