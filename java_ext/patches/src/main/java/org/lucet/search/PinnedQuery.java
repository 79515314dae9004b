package org.lucet.search;

import java.util.Arrays;
import java.util.Objects;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.Bits;

/**
 * Matches given documents of one reader, with given scores.
 *
 * <p>Its score bound is exact for every range of documents, so a disjunction with text clauses
 * prunes as if this clause were absent wherever it has no document. Neither its explanations nor
 * its string show a document number.
 *
 * <p>Immutable: threads may share it. It does not keep the reader open.
 */
public final class PinnedQuery extends Query {
  private final Object readerId;
  private final String description;
  private final ScoreDoc[] bestFirst;
  private final ScoreDocs.InDocOrder pinned;
  private final RangeMaximum maxima;
  private final int hash;

  /**
   * Pins a copy of the hits.
   *
   * @param reader the only reader that this query may search
   * @param hits in any order, possibly none, with that reader's index-wide document numbers
   * @param description where the scores come from, for explanations and error messages
   * @throws IllegalArgumentException if a document occurs twice or is not in the reader, or a score
   *     is negative, infinite or NaN
   */
  public PinnedQuery(IndexReader reader, ScoreDoc[] hits, String description) {
    this.description = Objects.requireNonNull(description, "description");
    for (ScoreDoc hit : hits) {
      ScoreDocs.checkedScore(hit.score, description);
    }
    readerId = reader.getContext().id();
    bestFirst = ScoreDocs.bestFirst(hits);
    pinned = ScoreDocs.InDocOrder.of(reader, hits);
    maxima = new RangeMaximum(pinned.scores());
    hash = Objects.hash(readerId, Arrays.hashCode(pinned.docs()), Arrays.hashCode(pinned.scores()));
  }

  /** Where the scores come from. */
  public String description() {
    return description;
  }

  /** A copy of the hits, best first. Equal scores are in the order given. */
  public ScoreDoc[] hits() {
    return ScoreDocs.copy(bestFirst);
  }

  @Override
  public Weight createWeight(IndexSearcher searcher, ScoreMode scoreMode, float boost) {
    if (searcher.getIndexReader().getContext().id() != readerId) {
      throw new IllegalStateException(this + " was made for another reader");
    }
    return new PinnedWeight(boost);
  }

  @Override
  public void visit(QueryVisitor visitor) {
    visitor.visitLeaf(this);
  }

  @Override
  public String toString(String field) {
    return "PinnedQuery(" + description + ")";
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof PinnedQuery that
        && readerId == that.readerId
        && description.equals(that.description)
        && Arrays.equals(pinned.docs(), that.pinned.docs())
        && Arrays.equals(pinned.scores(), that.pinned.scores());
  }

  @Override
  public int hashCode() {
    return hash;
  }

  private final class PinnedWeight extends Weight {
    private final float boost;

    PinnedWeight(float boost) {
      super(PinnedQuery.this);
      this.boost = boost;
    }

    @Override
    public ScorerSupplier scorerSupplier(LeafReaderContext leaf) {
      int start = start(leaf);
      int end = end(leaf);
      if (start == end) {
        return null;
      }
      return new DefaultScorerSupplier(
          new PinnedScorer(pinned, maxima, start, end, leaf.docBase, boost));
    }

    @Override
    public int count(LeafReaderContext leaf) {
      Bits live = leaf.reader().getLiveDocs();
      int count = 0;
      for (int i = start(leaf), end = end(leaf); i < end; i++) {
        if (live == null || live.get(pinned.docs()[i] - leaf.docBase)) {
          count++;
        }
      }
      return count;
    }

    @Override
    public Explanation explain(LeafReaderContext leaf, int doc) {
      int found = Arrays.binarySearch(pinned.docs(), leaf.docBase + doc);
      if (found < 0) {
        return Explanation.noMatch("not a hit of: " + description);
      }
      float score = pinned.scores()[found];
      if (boost == 1) {
        return Explanation.match(score, description);
      }
      return Explanation.match(
          score * boost,
          description + ", product of:",
          Explanation.match(score, "score"),
          Explanation.match(boost, "boost"));
    }

    @Override
    public boolean isCacheable(LeafReaderContext leaf) {
      return false;
    }

    private int start(LeafReaderContext leaf) {
      return pinned.ceiling(leaf.docBase, 0, bestFirst.length);
    }

    private int end(LeafReaderContext leaf) {
      return pinned.ceiling(leaf.docBase + leaf.reader().maxDoc(), 0, bestFirst.length);
    }
  }
}
