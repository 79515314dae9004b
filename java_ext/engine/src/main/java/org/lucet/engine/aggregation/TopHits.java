package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.AbstractDocIdSetIterator;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.ConstantScoreScorer;
import org.apache.lucene.search.ConstantScoreWeight;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.Weight;
import org.apache.lucene.search.join.ToChildBlockJoinQuery;
import org.lucet.engine.query.Nesting.Level;
import org.lucet.engine.search.Listing;
import org.lucet.engine.wire.Node;

/** The first hits of each bucket. */
final class TopHits {
  private TopHits() {}

  /**
   * Takes {@code ["top_hits", listing, whether the search's query scores them, whether they are
   * nested]} and returns {@code [counts, listings]}.
   */
  static Object[] answer(Node plan, Documents documents, Query scoring, Aggregations request)
      throws IOException {
    Node listing = plan.node(1);
    long[] counts = documents.counts();
    long own = listed(counts, listing);
    request.hits.spend(own);
    int[][] members = new int[counts.length][];
    Arrays.setAll(members, owner -> new int[(int) counts[owner]]);
    int[] filled = new int[counts.length];
    documents.read(leaf ->
        batch -> {
          for (int row = 0; row < batch.size; row++) {
            int owner = batch.owners[row];
            members[owner][filled[owner]++] = leaf.docBase + batch.docs[row];
          }
        });
    Query scores = MatchAllDocsQuery.INSTANCE;
    if (plan.bool(2)) {
      scores = plan.bool(3) ? new ToChildBlockJoinQuery(scoring, new Level(null)) : scoring;
    }
    scores = request.searcher.rewrite(scores);
    List<Query> queries = new ArrayList<>();
    for (int[] docs : members) {
      queries.add(
          new BooleanQuery.Builder()
              .add(scores, Occur.SHOULD)
              .add(new Members(docs), Occur.FILTER)
              .build());
    }
    request.exchange.totalLast(
        new Exchange.Counts(counts), () -> request.hits.spend(listed(counts, listing) - own));
    return new Object[] {counts, Listing.runAll(listing, queries, request.searcher)};
  }

  private static long listed(long[] counts, Node listing) {
    return Arrays.stream(counts)
        .map(count -> Math.clamp(count - listing.integer(0), 0, listing.integer(1)))
        .sum();
  }

  /** Matches the documents of a sorted array of index-wide numbers. */
  private static final class Members extends Query {
    private final int[] docs;

    Members(int[] docs) {
      this.docs = docs;
    }

    private int placeOf(int doc, int from) {
      int found = Arrays.binarySearch(docs, from, docs.length, doc);
      return found < 0 ? -1 - found : found;
    }

    @Override
    public Weight createWeight(IndexSearcher searcher, ScoreMode scoreMode, float boost) {
      return new ConstantScoreWeight(this, boost) {
        @Override
        public ScorerSupplier scorerSupplier(LeafReaderContext leaf) {
          int from = placeOf(leaf.docBase, 0);
          int to = placeOf(leaf.docBase + leaf.reader().maxDoc(), from);
          return from == to
              ? null
              : new DefaultScorerSupplier(
                  new ConstantScoreScorer(score(), scoreMode, iterator(from, to, leaf.docBase)));
        }

        @Override
        public boolean isCacheable(LeafReaderContext leaf) {
          return false;
        }
      };
    }

    private DocIdSetIterator iterator(int from, int to, int docBase) {
      return new AbstractDocIdSetIterator() {
        private int next = from;

        @Override
        public int nextDoc() {
          return doc = next < to ? docs[next++] - docBase : NO_MORE_DOCS;
        }

        @Override
        public int advance(int target) {
          while (next < to && docs[next] - docBase < target) {
            next++;
          }
          return nextDoc();
        }

        @Override
        public long cost() {
          return to - from;
        }
      };
    }

    @Override
    public void visit(QueryVisitor visitor) {
      visitor.visitLeaf(this);
    }

    @Override
    public String toString(String field) {
      return "in the bucket";
    }

    @Override
    public boolean equals(Object other) {
      return this == other;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(this);
    }
  }
}
