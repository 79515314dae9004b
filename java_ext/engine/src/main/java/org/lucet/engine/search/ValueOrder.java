package org.lucet.engine.search;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.FieldComparator;
import org.apache.lucene.search.FieldComparatorSource;
import org.apache.lucene.search.Pruning;
import org.apache.lucene.search.SimpleFieldComparator;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.NumericUtils;
import org.lucet.engine.wire.Node;

/** Sorts by any long or bytes value, null included. It cannot skip, as Lucene's own orders do. */
final class ValueOrder extends FieldComparatorSource {
  private static final Comparator<Object> NATURAL =
      (a, b) ->
          a instanceof Long number
              ? number.compareTo((Long) b)
              : ((BytesRef) a).compareTo((BytesRef) b);

  private final PerDocument<Object> values;
  private final Object substitute;
  private final Comparator<Object> order;

  /** {@code substitute}, unless null, stands for a missing value. */
  ValueOrder(PerDocument<Object> values, Object substitute, boolean missingIsGreatest) {
    this.values = values;
    this.substitute = substitute;
    this.order = missingIsGreatest ? Comparator.nullsLast(NATURAL) : Comparator.nullsFirst(NATURAL);
  }

  /** Orders rows of {@link SortKeys#values} by the keys that they were read for. */
  static Comparator<Node> of(List<Node> keys) {
    Comparator<Node> rows = (a, b) -> 0;
    for (int i = 0; i < keys.size(); i++) {
      int slot = i;
      Node key = keys.get(i);
      Comparator<Object> present = key.bool(1) ? NATURAL.reversed() : NATURAL;
      boolean missingLast = key.node(0).kind().equals("score") || key.bool(3);
      rows =
          rows.thenComparing(
              row -> stored(row, slot),
              missingLast ? Comparator.nullsLast(present) : Comparator.nullsFirst(present));
    }
    return rows;
  }

  /** A value that has crossed between shards, as a null, a long or bytes. */
  static Object stored(Node values, int index) {
    return switch (values.get(index)) {
      case Long number -> number;
      case Double score -> NumericUtils.doubleToSortableLong(score);
      case null, default -> values.term(index);
    };
  }

  @Override
  public FieldComparator<?> newComparator(String field, int size, Pruning pruning, boolean down) {
    return new SimpleFieldComparator<Object>() {
      private final Object[] slots = new Object[size];
      private PerDocument.Reader<Object> reader;
      private Object bottom;
      private Object top;
      private int lastDoc;
      private Object lastValue;

      @Override
      protected void doSetNextReader(LeafReaderContext leaf) throws IOException {
        reader = values.open(leaf);
        lastDoc = -1;
      }

      private Object read(int doc) throws IOException {
        if (doc != lastDoc) {
          Object value = reader.read(doc);
          lastValue = value == null ? substitute : value;
          lastDoc = doc;
        }
        return lastValue;
      }

      @Override
      public int compare(int a, int b) {
        return order.compare(slots[a], slots[b]);
      }

      @Override
      public int compareValues(Object a, Object b) {
        return order.compare(a, b);
      }

      @Override
      public int compareBottom(int doc) throws IOException {
        return order.compare(bottom, read(doc));
      }

      @Override
      public int compareTop(int doc) throws IOException {
        return order.compare(top, read(doc));
      }

      @Override
      public void copy(int slot, int doc) throws IOException {
        slots[slot] = read(doc);
      }

      @Override
      public void setBottom(int slot) {
        bottom = slots[slot];
      }

      @Override
      public void setTopValue(Object value) {
        top = value;
      }

      @Override
      public Object value(int slot) {
        return slots[slot];
      }
    };
  }
}
