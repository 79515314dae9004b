package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.wire.Node;

/**
 * The terms that some documents have. Ordinals are counted in each segment, and only those in use
 * are merged, so the cost follows the documents and not the field's number of terms.
 */
final class TermVocabulary implements Vocabulary {
  private static final int TERMS_PER_LOOKUP = 4;

  private final Column.Source column;
  private final BytesRef missing;
  private final List<Segment> segments = new ArrayList<>();
  private final Segment[] holders;
  private final int[] places;
  private final long[] counts;

  TermVocabulary(Node source, Documents documents) throws IOException {
    column = Column.stored(source, true);
    missing = source.term(1);
    documents.read(leaf -> {
      Segment segment = new Segment(leaf, source.node(0).string(1));
      segments.add(segment);
      Column.Reader ordinals = column.open(leaf);
      return batch -> {
        ordinals.count(batch, segment.tally);
        segment.rows += batch.size;
      };
    });
    int most = 0;
    for (Segment segment : segments) {
      most += segment.finish();
    }
    holders = new Segment[most];
    places = new int[most];
    counts = merge(most, documents.searcher.deadline());
  }

  /** Gives each segment's ordinals their ranks, and returns the count of each rank. */
  private long[] merge(int most, Deadline deadline) throws IOException {
    long[] merged = new long[most];
    List<Run<BytesRef>> runs = new ArrayList<>();
    for (Segment segment : segments) {
      long[] ordinals = segment.found.keys();
      int first = ordinals.length > 0 && ordinals[0] == Column.MISSING_ORDINAL ? 1 : 0;
      runs.add(run(segment, 0, first, merged));
      runs.add(run(segment, first, ordinals.length, merged));
    }
    return Arrays.copyOf(merged, Run.merge(runs, BytesRef::compareTo, 0, deadline));
  }

  private Run<BytesRef> run(Segment segment, int from, int to, long[] merged) {
    return new Run<>(from, to) {
      @Override
      BytesRef key(int place) throws IOException {
        return segment.term(place);
      }

      @Override
      void assign(int place, int rank) {
        holders[rank] = segment;
        places[rank] = place;
        segment.ranks[place] = rank;
        merged[rank] += segment.found.counts()[place];
      }
    };
  }

  /** About how many terms were read. Reading one passes over some of its neighbours. */
  long work() {
    return Math.max(1, (long) holders.length * TERMS_PER_LOOKUP);
  }

  @Override
  public long[] counts() {
    return counts;
  }

  @Override
  public Object label(int rank) throws IOException {
    return BytesRef.deepCopyOf(holders[rank].term(places[rank]));
  }

  @Override
  public Column.Reader open(LeafReaderContext leaf) throws IOException {
    Segment segment = segments.stream().filter(s -> s.ord == leaf.ord).findAny().orElseThrow();
    if (segment.lookup == null) {
      segment.lookup = new Lookup(segment.found.keys(), segment.rows);
    }
    Column.Reader ordinals = column.open(leaf);
    return batch -> {
      Values values = ordinals.read(batch);
      for (int i = 0; i < values.size; i++) {
        values.longs[i] = segment.ranks[segment.lookup.find(values.longs[i])];
      }
      return values;
    };
  }

  private final class Segment {
    final int ord;
    final SortedSetDocValues dictionary;
    Tally tally = new Tally();
    long rows;
    Tally.Counts found;
    int[] ranks;
    Lookup lookup;

    Segment(LeafReaderContext leaf, String field) throws IOException {
      ord = leaf.ord;
      dictionary = DocValues.getSortedSet(leaf.reader(), field);
    }

    int finish() {
      found = tally.counts();
      tally = null;
      ranks = new int[found.keys().length];
      return ranks.length;
    }

    BytesRef term(int place) throws IOException {
      long ordinal = found.keys()[place];
      return ordinal == Column.MISSING_ORDINAL ? missing : dictionary.lookupOrd(ordinal);
    }
  }
}
