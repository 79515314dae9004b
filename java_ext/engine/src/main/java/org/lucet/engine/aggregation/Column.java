package org.lucet.engine.aggregation;

import java.io.IOException;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.IOSupplier;
import org.apache.lucene.util.NumericUtils;
import org.lucet.engine.control.Shortcut;
import org.lucet.engine.query.NumericColumn;
import org.lucet.engine.wire.Node;
import org.lucet.view.ViewReader;

/** Reads a field's values for a batch at a time. A keyword's values are segment ordinals. */
final class Column {
  /** The ordinal that stands for a keyword column's {@code missing} term. */
  static final long MISSING_ORDINAL = -1;

  /** Opening doc values takes about as long as reading this many. */
  private static final int OPENING_WORK = 256;

  /** Replaces stored longs, in place. */
  interface Mapping {
    void apply(long[] values, int size);
  }

  /** Reads one segment. What it returns is valid until the column's next read. */
  interface Reader {
    Values read(Batch batch) throws IOException;
  }

  /** Takes a batch and its values. */
  interface Sink {
    void accept(Batch batch, Values values) throws IOException;
  }

  /** Anything that is read like a column. */
  interface Source {
    Reader open(LeafReaderContext leaf) throws IOException;

    default void read(Documents documents, Sink sink) throws IOException {
      documents.read(
          leaf -> {
            Reader reader = open(leaf);
            return batch -> sink.accept(batch, reader.read(batch));
          });
    }
  }

  private record Name(String field, long generation) {}

  private Column() {}

  /** Whether {@code [column, missing value or null]}, which all factories take, is of terms. */
  static boolean holdsTerms(Node source) {
    return source.node(0).kind().equals("keyword");
  }

  /** The values as stored; with {@code distinct}, a document's repeated ones only once. */
  static Source stored(Node source, boolean distinct) {
    Long missing = null;
    if (source.has(1)) {
      missing = holdsTerms(source) ? MISSING_ORDINAL : source.longValue(1);
    }
    return of(source, null, distinct && !holdsTerms(source), missing);
  }

  /** The values as the bits of doubles. */
  static Source numbers(Node source) {
    NumericColumn numbers = NumericColumn.of(source.node(0));
    Long missing = source.has(1) ? Double.doubleToRawLongBits(source.doubleValue(1)) : null;
    return of(source, (values, size) -> decode(numbers, values, size), false, missing);
  }

  /** The distinct buckets that each document's values fall in. */
  static Source rounded(Node source, Rounding rounding) {
    return of(
        source, rounding, true, source.has(1) ? rounding.keyOf((Number) source.get(1)) : null);
  }

  /** Replaces stored longs with the bits of the doubles that they stand for. */
  static void decode(NumericColumn column, long[] values, int size) {
    switch (column.encoding()) {
      case LONG -> {
        for (int i = 0; i < size; i++) {
          values[i] = Double.doubleToRawLongBits((double) values[i]);
        }
      }
      case DOUBLE -> {
        for (int i = 0; i < size; i++) {
          values[i] = NumericUtils.sortableDoubleBits(values[i]);
        }
      }
      default -> {
        for (int i = 0; i < size; i++) {
          values[i] = Double.doubleToRawLongBits(column.decode(values[i]));
        }
      }
    }
  }

  private static Source of(Node source, Mapping mapping, boolean distinct, Long missing) {
    Values values = new Values();
    return leaf -> {
      Reader stored = open(ViewReader.unwrap(leaf.reader()), source, values);
      return batch -> {
        stored.read(batch);
        if (mapping != null) {
          mapping.apply(values.longs, values.size);
        }
        if (distinct) {
          values.dropRepeats();
        }
        if (missing != null) {
          values.fill(batch.size, missing);
        }
        return values;
      };
    };
  }

  private static Reader open(LeafReader segment, Node source, Values values) throws IOException {
    String field = source.node(0).string(1);
    FieldInfo info = segment.getFieldInfos().fieldInfo(field);
    if (info == null) {
      return batch -> values.cleared();
    }
    IOSupplier<Reader> packed =
        () -> DocValuesReader.open(segment, field, holdsTerms(source), values);
    Shortcut shortcut =
        Shortcut.of(segment.getCoreCacheHelper(), new Name(field, info.getDocValuesGen()));
    int maxDoc = segment.maxDoc();
    Unpacked unpacked =
        shortcut.get(Unpacked.class, 2L * maxDoc, () -> Unpacked.of(maxDoc, packed));
    if (unpacked != null) {
      return batch -> {
        unpacked.load(batch, values.cleared());
        return values;
      };
    }
    shortcut.spend(OPENING_WORK);
    Reader reader = packed.get();
    return batch -> {
      shortcut.spend(batch.size);
      return reader.read(batch);
    };
  }
}
