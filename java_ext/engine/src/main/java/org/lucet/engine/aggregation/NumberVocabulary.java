package org.lucet.engine.aggregation;

import java.io.IOException;
import org.apache.lucene.index.LeafReaderContext;
import org.lucet.engine.wire.Node;

/** Keys that are longs in every segment alike: numbers, histogram buckets or global ordinals. */
final class NumberVocabulary implements Vocabulary {
  private final Column.Source column;
  private final Labels labels;
  private final Tally.Counts found;
  private final long rows;
  private Lookup lookup;

  NumberVocabulary(Column.Source column, Labels labels, Documents documents) throws IOException {
    this.column = column;
    this.labels = labels;
    Tally tally = new Tally();
    documents.read(leaf -> {
      Column.Reader reader = column.open(leaf);
      return batch -> reader.count(batch, tally);
    });
    found = tally.counts();
    rows = documents.sizeIfRead();
  }

  static NumberVocabulary rounded(Node source, Node plan, Rounding rounding, Documents documents)
      throws IOException {
    return new NumberVocabulary(Column.rounded(source, plan, rounding), rounding::label, documents);
  }

  long key(int rank) {
    return found.keys()[rank];
  }

  @Override
  public long[] counts() {
    return found.counts();
  }

  @Override
  public Object label(int rank) throws IOException {
    return labels.of(key(rank));
  }

  @Override
  public Column.Reader open(LeafReaderContext leaf) throws IOException {
    if (lookup == null) {
      lookup = new Lookup(found.keys(), rows);
    }
    Column.Reader keys = column.open(leaf);
    return batch -> {
      Values values = keys.read(batch);
      lookup.replace(values.longs, values.size);
      return values;
    };
  }
}
