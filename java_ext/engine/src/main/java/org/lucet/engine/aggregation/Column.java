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

  /** Replaces stored longs, in place. */
  interface Mapping {
    void apply(long[] values, int size);
  }

  /** Reads one segment. What it returns is valid until the column's next read. */
  interface Reader {
    Values read(Batch batch) throws IOException;

    /** Whether each document is known to have exactly one value. */
    default boolean isSingle() {
      return false;
    }

    default void count(Batch batch, Tally tally) throws IOException {
      Values values = read(batch);
      tally.add(values.longs, values.size);
    }
  }

  /** Takes a batch and its values. */
  interface Sink {
    void accept(Batch batch, Values values) throws IOException;
  }

  /** Anything that is read like a column. */
  interface Source {
    Reader open(LeafReaderContext leaf) throws IOException;

    default void read(Documents documents, Sink sink) throws IOException {
      documents.read(leaf -> {
        Reader reader = open(leaf);
        return batch -> sink.accept(batch, reader.read(batch));
      });
    }
  }

  /** {@code rounding} is the plan of one, or null for the values as stored. */
  private record Name(Node column, long generation, Node rounding) {}

  private Column() {}

  /** Whether {@code [column, missing value or null]}, which all factories take, is of terms. */
  static boolean holdsTerms(Node source) {
    return source.node(0).kind().equals("keyword");
  }

  /** The values as stored; with {@code distinct}, a document's repeated ones only once. */
  static Source stored(Node source, boolean distinct) {
    Long missing =
        source.has(1) && holdsTerms(source) ? (Long) MISSING_ORDINAL : (Long) source.get(1);
    Values values = new Values();
    return leaf -> {
      Reader stored = open(leaf, source, values);
      boolean repeats = distinct && !holdsTerms(source) && !stored.isSingle();
      return filled(repeats ? distinct(stored) : stored, missing);
    };
  }

  /** The values as the bits of doubles. */
  static Source numbers(Node source) {
    NumericColumn numbers = NumericColumn.of(source.node(0));
    Long missing = source.has(1) ? Double.doubleToRawLongBits(source.doubleValue(1)) : null;
    Mapping decoding = (longs, size) -> decode(numbers, longs, size);
    Values values = new Values();
    return leaf -> filled(mapped(open(leaf, source, values), decoding), missing);
  }

  /** The distinct buckets that each document's values fall in. */
  static Source rounded(Node source, Node plan, Rounding rounding) {
    Long missing = source.has(1) ? rounding.keyOf((Number) source.get(1)) : null;
    Values values = new Values();
    return leaf -> {
      IOSupplier<Reader> keys = () -> distinct(mapped(open(leaf, source, values), rounding));
      return filled(unpacking(leaf, source, plan, keys, values), missing);
    };
  }

  static Reader mapped(Reader reader, Mapping mapping) {
    return batch -> {
      Values values = reader.read(batch);
      mapping.apply(values.longs, values.size);
      return values;
    };
  }

  private static Reader distinct(Reader reader) {
    return batch -> reader.read(batch).withoutRepeats();
  }

  private static Reader filled(Reader reader, Long missing) {
    return missing == null ? reader : batch -> reader.read(batch).filled(batch.size, missing);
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

  private static Reader open(LeafReaderContext leaf, Node source, Values values)
      throws IOException {
    LeafReader segment = ViewReader.unwrap(leaf.reader());
    IOSupplier<Reader> packed =
        () -> DocValuesReader.open(segment, source.node(0).string(1), holdsTerms(source), values);
    return unpacking(leaf, source, null, packed, values);
  }

  private static Reader unpacking(
      LeafReaderContext leaf, Node source, Node rounding, IOSupplier<Reader> slow, Values values)
      throws IOException {
    LeafReader segment = ViewReader.unwrap(leaf.reader());
    FieldInfo info = segment.getFieldInfos().fieldInfo(source.node(0).string(1));
    if (info == null) {
      return batch -> values.cleared();
    }
    Name name = new Name(source.node(0), info.getDocValuesGen(), rounding);
    Shortcut shortcut = Shortcut.of(segment.getCoreCacheHelper(), name);
    return Unpacked.oncePaidOff(shortcut, segment.maxDoc(), slow, values);
  }
}
