package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.TwoPhaseIterator;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.FixedBitSet;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.wire.Node;

/** Buckets that the request lists. Every owner has all of them, one after another. */
final class FixedBuckets {
  private FixedBuckets() {}

  /** Takes {@code ["filters", queries, whether they count as buckets, children]}. */
  static Documents filters(Node plan, Documents documents, Aggregations request)
      throws IOException {
    if (plan.bool(2)) {
      request.buckets.spend((long) documents.owners * plan.node(1).size());
    }
    return matching(plan.nodes(1), documents, request);
  }

  static Documents matching(List<Node> queries, Documents documents, Aggregations request)
      throws IOException {
    Searcher searcher = request.searcher;
    Weight[] weights = new Weight[queries.size()];
    for (int i = 0; i < weights.length; i++) {
      searcher.deadline().check();
      Query query = searcher.rewrite(new ConstantScoreQuery(searcher.build(queries.get(i))));
      weights[i] = searcher.createWeight(query, ScoreMode.COMPLETE_NO_SCORES, 1);
    }
    return documents.derive(
        documents.owners * weights.length, (leaf, out) -> new Matching(weights, out));
  }

  /** Takes {@code ["ranges", source, [[least stored value, greatest], ...], children]}. */
  static Documents ranges(Node plan, Documents documents, Aggregations request) {
    Ranges ranges = new Ranges(plan.nodes(2));
    request.buckets.spend((long) documents.owners * ranges.size());
    Column.Source column = Column.stored(plan.node(1), false);
    return documents.derive(
        documents.owners * ranges.size(),
        (leaf, out) -> {
          Column.Reader reader = column.open(leaf);
          return batch -> ranges.sort(batch, reader.read(batch), out);
        });
  }

  /** Ranges in order of their lower ends, so that a value meets only those near it. */
  private static final class Ranges {
    private final int[] places;
    private final long[] lows;
    private final long[] highs;

    /** The greatest upper end up to each range. */
    private final long[] reach;

    Ranges(List<Node> given) {
      places =
          IntStream.range(0, given.size())
              .boxed()
              .sorted(Comparator.comparingLong(place -> given.get(place).longValue(0)))
              .mapToInt(place -> place)
              .toArray();
      lows = Arrays.stream(places).mapToLong(place -> given.get(place).longValue(0)).toArray();
      highs = Arrays.stream(places).mapToLong(place -> given.get(place).longValue(1)).toArray();
      reach = highs.clone();
      for (int i = 1; i < reach.length; i++) {
        reach[i] = Math.max(reach[i], reach[i - 1]);
      }
    }

    int size() {
      return places.length;
    }

    void sort(Batch batch, Values values, Batcher out) throws IOException {
      for (int i = 0; i < values.size; i++) {
        int row = values.rows[i];
        long value = values.longs[i];
        boolean first = i == 0 || values.rows[i - 1] != row;
        for (int range = lastBegunBy(value); range >= 0 && reach[range] >= value; range--) {
          // A document's values ascend, and only its first in a range counts.
          if (value >= lows[range] & value <= highs[range]
              && (first || values.longs[i - 1] < lows[range])) {
            out.add(batch.docs[row], batch.owners[row] * places.length + places[range]);
          }
        }
      }
    }

    /** The first range if none has begun. */
    private int lastBegunBy(long value) {
      int range = 0;
      for (int left = lows.length; left > 1; left -= left / 2) {
        range += lows[range + left / 2] <= value ? left / 2 : 0;
      }
      return range;
    }
  }

  /** Tests one segment's documents against each query. */
  private static final class Matching implements Documents.Sink {
    private final Weight[] weights;
    private final Batcher out;
    private DocIdSetIterator[] candidates;
    private TwoPhaseIterator[] checks;

    /** For each document's first row, a bit for each query. */
    private long[] matched = {};

    Matching(Weight[] weights, Batcher out) {
      this.weights = weights;
      this.out = out;
    }

    @Override
    public void accept(Batch batch) throws IOException {
      if (candidates == null) {
        open(batch);
      }
      int words = FixedBitSet.bits2words(candidates.length);
      matched = ArrayUtil.grow(matched, batch.size * words);
      for (int query = 0; query < candidates.length; query++) {
        mark(query, batch, words);
      }
      for (int row = 0, end; row < batch.size; row = end) {
        end = batch.endOfDocument(row);
        for (int word = 0; word < words; word++) {
          for (long bits = matched[row * words + word]; bits != 0; bits &= bits - 1) {
            int query = word * Long.SIZE + Long.numberOfTrailingZeros(bits);
            for (int each = row; each < end; each++) {
              out.add(batch.docs[row], batch.owners[each] * candidates.length + query);
            }
          }
          matched[row * words + word] = 0;
        }
      }
    }

    /** The query and the batch skip to each other, so a rare query costs little. */
    private void mark(int query, Batch batch, int words) throws IOException {
      DocIdSetIterator docs = candidates[query];
      TwoPhaseIterator check = checks[query];
      int[] rows = batch.docs;
      for (int row = 0; row < batch.size; ) {
        int found = docs.docID() < rows[row] ? docs.advance(rows[row]) : docs.docID();
        if (found == rows[row]) {
          if (check == null || check.matches()) {
            matched[row * words + query / Long.SIZE] |= 1L << query;
          }
          row = batch.endOfDocument(row);
        } else {
          row = batch.firstFrom(found, row + 1);
        }
      }
    }

    private void open(Batch first) throws IOException {
      // The first batch's density tells a range query whether to use its index or its doc values.
      int span = first.docs[first.size - 1] + 1;
      long expected = (long) first.size * first.leaf.reader().maxDoc() / span;
      candidates = new DocIdSetIterator[weights.length];
      checks = new TwoPhaseIterator[weights.length];
      for (int i = 0; i < weights.length; i++) {
        ScorerSupplier supplier = weights[i].scorerSupplier(first.leaf);
        if (supplier == null) {
          candidates[i] = DocIdSetIterator.empty();
        } else {
          Scorer scorer = supplier.get(expected);
          checks[i] = scorer.twoPhaseIterator();
          candidates[i] = checks[i] == null ? scorer.iterator() : checks[i].approximation();
        }
      }
    }
  }
}
