package org.lucet.engine.search;

import java.io.IOException;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PointValues;
import org.apache.lucene.internal.hppc.IntArrayList;
import org.apache.lucene.search.Collector;
import org.apache.lucene.search.LeafCollector;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.SortedNumericSelector;
import org.apache.lucene.search.SortedNumericSortField;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.IntsRef;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.words.Contenders;
import org.lucet.engine.words.Found;
import org.lucet.engine.words.Words;

/**
 * Narrows a query's matches to those that can come first in a sort that starts with a number. Where
 * matches are many, it looks for them among the documents at the right end of the field's points.
 */
final class FirstByNumber {
  /** Fewer matches are read sooner than one leaf of points. */
  private static final int MIN_MATCHES_FOR_POINTS = 512;

  /** How many times {@code n} matches the first points should hold, were they spread evenly. */
  private static final int MARGIN = 3;

  private final SortedNumericSortField field;
  private final boolean descending;
  private final long missing;
  private final int n;
  private final Contenders first;

  private FirstByNumber(SortedNumericSortField field, int n) {
    this.field = field;
    this.n = n;
    descending = field.getReverse();
    missing = (Long) field.getMissingValue();
    first = new Contenders(n);
  }

  /** Gives {@code sorting} the first {@code n} and their ties; false if it must see all matches. */
  static boolean collect(Query query, SortField key, int n, Collector sorting, Searcher searcher)
      throws IOException {
    if (!(key instanceof SortedNumericSortField field) || sorting.scoreMode().needsScores()) {
      return false;
    }
    FirstByNumber narrowing = new FirstByNumber(field, n);
    if (!Words.find(query, searcher, searcher.deadline(), narrowing::offer)) {
      return false;
    }
    narrowing.first.forEach(
        searcher.getLeafContexts(),
        leaf -> {
          LeafCollector collector = sorting.getLeafCollector(leaf);
          return (doc, _) -> collector.collect(doc);
        });
    return true;
  }

  /** The greater, the earlier. */
  private long key(long value) {
    return descending ? value : ~value;
  }

  private long key(NumericDocValues values, int doc) throws IOException {
    return key(values.advanceExact(doc) ? values.longValue() : missing);
  }

  private NumericDocValues values(LeafReaderContext leaf) throws IOException {
    return SortedNumericSelector.wrap(
        DocValues.getSortedNumeric(leaf.reader(), field.getField()),
        field.getSelector(),
        SortField.Type.LONG);
  }

  private void offer(LeafReaderContext leaf, Found matches) throws IOException {
    int count = matches.count();
    if (count == 0) {
      return;
    }
    if (count < MIN_MATCHES_FOR_POINTS
        || matches.bits() == null
        || !offerEnd(leaf, matches, count)) {
      NumericDocValues values = values(leaf);
      matches.forEach(doc -> first.offer(leaf.docBase + doc, key(values, doc)));
    }
  }

  /** False, with nothing offered, if too few matches lie at the end for it to be quicker. */
  private boolean offerEnd(LeafReaderContext leaf, Found matches, int count) throws IOException {
    PointValues points = leaf.reader().getPointValues(field.getField());
    // A document is found by its most extreme value, so that must be the one it is sorted by.
    boolean byExtreme = field.getSelector() == SortedNumericSelector.Type.MAX == descending;
    if (points == null || !byExtreme || key(missing) != Long.MIN_VALUE) {
      return false;
    }
    PointValues.PointTree end = points.getPointTree();
    long wanted = points.size() * MARGIN / count * n;
    while (end.size() / 2 >= wanted && end.moveToChild()) {
      if (descending) {
        end.moveToSibling();
      }
    }
    do {
      if (end.size() > 2L * count) {
        return false;
      }
      if (offerIfEnough(leaf, end, matches.bits())) {
        return true;
      }
    } while (end.moveToParent());
    return false;
  }

  private boolean offerIfEnough(LeafReaderContext leaf, PointValues.PointTree end, Bits matches)
      throws IOException {
    byte[] inner = descending ? end.getMinPackedValue() : end.getMaxPackedValue();
    long edge = key(LongPoint.decodeDimension(inner, 0));
    Among among = new Among(matches);
    end.visitDocIDs(among);
    int[] docs = among.docs.sort().toArray();
    long[] keys = new long[docs.length];
    NumericDocValues values = values(leaf);
    int size = 0;
    for (int doc : docs) {
      if (size == 0 || docs[size - 1] != doc) {
        docs[size] = doc;
        keys[size] = key(values, doc);
        // A value on the edge may have ties beyond it.
        size += keys[size] > edge ? 1 : 0;
      }
    }
    if (size < n && edge >= first.floor()) {
      return false;
    }
    for (int i = 0; i < size; i++) {
      first.offer(leaf.docBase + docs[i], keys[i]);
    }
    return true;
  }

  private static final class Among implements PointValues.IntersectVisitor {
    final IntArrayList docs = new IntArrayList(64);
    private final Bits matches;

    Among(Bits matches) {
      this.matches = matches;
    }

    @Override
    public void visit(int doc) {
      if (matches.get(doc)) {
        docs.add(doc);
      }
    }

    @Override
    public void visit(IntsRef block) {
      for (int i = block.offset, end = i + block.length; i < end; i++) {
        visit(block.ints[i]);
      }
    }

    @Override
    public void visit(int doc, byte[] value) {
      visit(doc);
    }

    @Override
    public PointValues.Relation compare(byte[] min, byte[] max) {
      return PointValues.Relation.CELL_INSIDE_QUERY;
    }
  }
}
