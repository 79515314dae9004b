package org.lucet.engine.search;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.PointValues;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.SortedNumericSelector;
import org.apache.lucene.search.SortedNumericSortField;
import org.apache.lucene.search.SortedSetSortField;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.store.Reserved;
import org.lucet.engine.wire.Node;

/**
 * A sort, always ending in the id. Each key is {@code [column, descending, mode, whether missing
 * values come last, their substitute or null]}. Sort values cross in stored form, null if missing.
 */
final class SortKeys {
  static final BytesRef AFTER_EVERY_ID = new BytesRef(new byte[] {(byte) 0xFF});

  private final SortField[] fields;

  SortKeys(List<Node> keys, Node after, IndexReader reader) throws IOException {
    fields = new SortField[keys.size() + 1];
    for (int i = 0; i < keys.size(); i++) {
      fields[i] = field(keys.get(i), after == null ? null : after.get(i), reader);
    }
    fields[keys.size()] = new SortField(Reserved.ID, SortField.Type.STRING);
  }

  Sort sort() {
    return new Sort(fields);
  }

  /**
   * The same order, for documents of which most will be hits. An id's ordinal compares sooner than
   * its bytes, but takes a microsecond to look up for each document that competes.
   */
  Sort sortOfFew() {
    SortField[] byBytes = fields.clone();
    byBytes[fields.length - 1] = new SortField(Reserved.ID_BYTES, SortField.Type.STRING_VAL);
    return new Sort(byBytes);
  }

  /** Takes a value for each key, and then an id, or null to pass all ties. */
  FieldDoc position(Node after) {
    Object[] values = new Object[fields.length];
    for (int i = 0; i < values.length; i++) {
      values[i] =
          switch (after.get(i)) {
            case null -> fields[i].getMissingValue() instanceof Long stand ? stand : null;
            case Double score -> score.floatValue();
            case Long stored -> stored;
            default -> after.term(i);
          };
    }
    if (values[values.length - 1] == null) {
      values[values.length - 1] = AFTER_EVERY_ID;
    }
    return new FieldDoc(Integer.MAX_VALUE, Float.NaN, values);
  }

  /** A hit's value for each key, without the final id. */
  Object[] values(FieldDoc hit) {
    Object[] values = Arrays.copyOf(hit.fields, fields.length - 1);
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof Long stored && stored.equals(fields[i].getMissingValue())) {
        values[i] = null;
      }
    }
    return values;
  }

  private static SortField field(Node key, Object after, IndexReader reader) throws IOException {
    Node column = key.node(0);
    boolean descending = key.bool(1);
    if (column.kind().equals("score")) {
      return new SortField(null, SortField.Type.SCORE, !descending);
    }
    String name = column.string(1);
    String mode = key.string(2);
    boolean missingIsGreatest = key.bool(3) != descending;
    if (!key.has(4) && (mode.equals("min") || mode.equals("max"))) {
      if (column.kind().equals("keyword")) {
        Object missing = missingIsGreatest ? SortField.STRING_LAST : SortField.STRING_FIRST;
        return new SortedSetSortField(name, descending, SortValues.selector(mode), missing);
      }
      Long missing = missingIsGreatest ? Long.MAX_VALUE : Long.MIN_VALUE;
      if (!missing.equals(after) && !mayHold(reader, name, missing)) {
        var selector =
            mode.equals("max") ? SortedNumericSelector.Type.MAX : SortedNumericSelector.Type.MIN;
        return new SortedNumericSortField(name, SortField.Type.LONG, descending, selector, missing);
      }
    }
    Object substitute = key.get(4) instanceof Long stored ? stored : key.term(4);
    return new SortField(
        name,
        new ValueOrder(SortValues.of(column, mode), substitute, missingIsGreatest),
        descending);
  }

  /** Lucene's order lets an extreme stand for a missing value, so no document may hold it. */
  private static boolean mayHold(IndexReader reader, String field, long extreme)
      throws IOException {
    byte[] bound =
        extreme < 0
            ? PointValues.getMinPackedValue(reader, field)
            : PointValues.getMaxPackedValue(reader, field);
    return bound != null && LongPoint.decodeDimension(bound, 0) == extreme;
  }
}
