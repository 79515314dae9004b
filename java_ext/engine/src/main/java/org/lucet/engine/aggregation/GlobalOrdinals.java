package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.OrdinalMap;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.util.Accountable;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.LongValues;
import org.apache.lucene.util.RamUsageEstimator;
import org.apache.lucene.util.packed.PackedInts;
import org.lucet.engine.control.Shortcut;
import org.lucet.engine.wire.Node;

/** Numbers a field's terms in order over all of a reader's segments, hidden documents' too. */
final class GlobalOrdinals implements Accountable {
  private static final long MAX_BYTES_OF_TERMS = 1 << 18;
  private static final int BYTES_PER_TERM = 48;

  private record Name(String field, int segment) {}

  private final String field;

  /** Null, as is {@link #bySegment}, for one segment, whose own ordinals serve. */
  private final OrdinalMap map;

  private final int[][] bySegment;

  /** The terms themselves, if they are few. */
  private final BytesRef[] terms;

  private long bytes;

  private GlobalOrdinals(List<LeafReaderContext> leaves, String field) throws IOException {
    this.field = field;
    SortedSetDocValues[] segments = new SortedSetDocValues[leaves.size()];
    for (int i = 0; i < segments.length; i++) {
      segments[i] = DocValues.getSortedSet(leaves.get(i).reader(), field);
    }
    map = segments.length == 1 ? null : OrdinalMap.build(null, segments, PackedInts.DEFAULT);
    bySegment = map == null ? null : new int[segments.length][];
    for (int i = 0; map != null && i < segments.length; i++) {
      LongValues global = map.getGlobalOrds(i);
      bySegment[i] = new int[(int) segments[i].getValueCount()];
      Arrays.setAll(bySegment[i], ordinal -> (int) global.get(ordinal));
      bytes += RamUsageEstimator.sizeOf(bySegment[i]);
    }
    long count = map == null ? segments[0].getValueCount() : map.getValueCount();
    Labels labels = lookingUp(leaves);
    List<BytesRef> found = new ArrayList<>();
    long size = count * BYTES_PER_TERM;
    while (found.size() < count && size <= MAX_BYTES_OF_TERMS) {
      found.add((BytesRef) labels.of(found.size()));
      size += found.getLast().length;
    }
    terms = found.size() == count ? found.toArray(BytesRef[]::new) : null;
    bytes += (terms == null ? 0 : size) + (map == null ? 0 : map.ramBytesUsed());
  }

  /**
   * The terms of some documents: by global ordinals once those have paid off for this reader, and
   * until then by merging just the terms in use.
   */
  static Vocabulary vocabulary(Node source, Documents documents) throws IOException {
    DirectoryReader reader = documents.searcher.getIndexReader().source();
    List<LeafReaderContext> leaves = reader.leaves();
    if (source.has(1) || leaves.isEmpty()) {
      return new TermVocabulary(source, documents);
    }
    String field = source.node(0).string(1);
    Shortcut shortcut = Shortcut.of(reader.getReaderCacheHelper(), field);
    GlobalOrdinals global = shortcut.built(GlobalOrdinals.class);
    if (global == null) {
      long terms = countTerms(leaves, field);
      global =
          shortcut.get(
              GlobalOrdinals.class,
              leaves.size() == 1 ? 1 : terms,
              () ->
                  terms * Long.BYTES > Math.min(Shortcut.MAX_BYTES / 2, Integer.MAX_VALUE)
                      ? null
                      : new GlobalOrdinals(leaves, field));
    }
    if (global == null) {
      TermVocabulary merged = new TermVocabulary(source, documents);
      shortcut.spend(merged.work());
      return merged;
    }
    return new NumberVocabulary(global.column(source, reader), global.labels(leaves), documents);
  }

  private static long countTerms(List<LeafReaderContext> leaves, String field) throws IOException {
    long terms = 0;
    for (LeafReaderContext leaf : leaves) {
      terms += DocValues.getSortedSet(leaf.reader(), field).getValueCount();
    }
    return terms;
  }

  private Column.Source column(Node source, DirectoryReader reader) {
    Column.Source local = Column.stored(source, true);
    if (map == null) {
      return local;
    }
    Values values = new Values();
    return leaf -> {
      int[] global = bySegment[leaf.ord];
      Column.Mapping mapping =
          (ordinals, size) -> {
            for (int i = 0; i < size; i++) {
              ordinals[i] = global[(int) ordinals[i]];
            }
          };
      return Unpacked.oncePaidOff(
          Shortcut.of(reader.getReaderCacheHelper(), new Name(field, leaf.ord)),
          leaf.reader().maxDoc(),
          () -> Column.mapped(local.open(leaf), mapping),
          values);
    };
  }

  private Labels labels(List<LeafReaderContext> leaves) {
    return terms == null ? lookingUp(leaves) : ordinal -> terms[(int) ordinal];
  }

  private Labels lookingUp(List<LeafReaderContext> leaves) {
    SortedSetDocValues[] opened = new SortedSetDocValues[leaves.size()];
    return ordinal -> {
      int segment = map == null ? 0 : map.getFirstSegmentNumber(ordinal);
      if (opened[segment] == null) {
        opened[segment] = DocValues.getSortedSet(leaves.get(segment).reader(), field);
      }
      long local = map == null ? ordinal : map.getFirstSegmentOrd(ordinal);
      return BytesRef.deepCopyOf(opened[segment].lookupOrd(local));
    };
  }

  @Override
  public long ramBytesUsed() {
    return bytes;
  }
}
