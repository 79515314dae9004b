package org.lucet.view;

import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.QueryTimeout;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.BulkScorer;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.CollectionTerminatedException;
import org.apache.lucene.search.Collector;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.LeafCollector;
import org.apache.lucene.search.MultiPhraseQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.Bits;

/**
 * Searches a {@link ViewReader}, in time that follows the view rather than the index.
 *
 * <p>In each segment it scores only the range from the first visible document to the last, so an
 * index sorted by the view's key is fastest. Within that range it skips from one visible document
 * to the next if they are sparse, and otherwise hands them to Lucene's bulk scorers as live docs.
 * Scores are the same either way.
 *
 * <p>A {@link #getTimeout() timeout} is consulted before each segment, and about every 50 ms within
 * one. It may throw, which ends the search with that exception.
 *
 * <p>It is cheap enough to make for each request. Threads may share it, and it needs no closing.
 */
public class ViewSearcher extends IndexSearcher {
  // Skipping to visible documents beats testing each match once they are rarer than one in this
  // many. The cheaper a match is in bulk, the later that comes.
  private static final int PHRASE_BREAK_EVEN = 4;
  private static final int TERM_BREAK_EVEN = 16;
  private static final int BULK_BREAK_EVEN = 80;

  private static final long FIRST_WINDOW_MATCHES = 1 << 15;
  private static final long WINDOW_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
  private static final int MAX_WINDOW_GROWTH = 16;

  private final ViewReader view;
  private volatile boolean timedOut;

  /**
   * Makes a searcher that runs on the calling thread.
   *
   * @param view the documents to search
   */
  public ViewSearcher(ViewReader view) {
    super(view);
    this.view = view;
  }

  /**
   * Keeps Lucene from folding a query's ranges and existence tests to "all" or "none", which it
   * does from the values of hidden documents too. The hits would be the same, but explanations
   * would differ, and sometimes a score's last bit.
   *
   * <p>{@link #rewrite} does this within boolean, boost, constant-score and disjunction-max
   * queries. Call it on the child of any other query, such as a join or a function score.
   *
   * @param query any query
   * @return a query with the same matches and scores
   */
  public static Query unfolded(Query query) {
    return UnfoldedQuery.protect(query);
  }

  @Override
  public Query rewrite(Query query) throws IOException {
    return super.rewrite(unfolded(query));
  }

  @Override
  public ViewReader getIndexReader() {
    return view;
  }

  @Override
  public CollectionStatistics collectionStatistics(String field) throws IOException {
    return view.collectionStatistics(field);
  }

  /**
   * Returns null for a field that no visible document has. A blended query lends a term the
   * frequency that it has in another field, and Lucene would throw on scoring it.
   */
  @Override
  public TermStatistics termStatistics(Term term, int docFreq, long totalTermFreq)
      throws IOException {
    return collectionStatistics(term.field()) == null
        ? null
        : super.termStatistics(term, docFreq, totalTermFreq);
  }

  @Override
  public Weight createWeight(Query query, ScoreMode scoreMode, float boost) throws IOException {
    if (scoreMode.needsScores() && query instanceof BoostQuery boosted) {
      // It would make its child's weight without asking the searcher.
      return createWeight(boosted.getQuery(), scoreMode, boosted.getBoost() * boost);
    }
    if (scoreMode == ScoreMode.TOP_SCORES && query instanceof MultiPhraseQuery) {
      // Lucene bounds its frequency too low where synonyms share a position, and skips good hits.
      return plainWeight(query, ScoreMode.COMPLETE, boost);
    }
    if (query instanceof BooleanQuery bool
        && view.sparserThanOneIn(TERM_BREAK_EVEN)
        && ConjunctionWeight.suits(bool)) {
      return new ConjunctionWeight(
          bool, this, scoreMode, boost, () -> plainWeight(query, scoreMode, boost));
    }
    if (!view.isNarrowed() || !SourceWeight.suits(query, scoreMode.needsScores())) {
      return plainWeight(query, scoreMode, boost);
    }
    IndexSearcher source = new IndexSearcher(view.source());
    source.setSimilarity(getSimilarity());
    source.setQueryCache(Objects.requireNonNullElse(getQueryCache(), OpaqueWeight.NO_CACHE));
    source.setQueryCachingPolicy(getQueryCachingPolicy());
    Weight weight = source.createWeight(query, scoreMode, boost);
    return new SourceWeight(query, weight, source.getLeafContexts());
  }

  private Weight plainWeight(Query query, ScoreMode scoreMode, float boost) throws IOException {
    Weight weight = super.createWeight(query, scoreMode, boost);
    return scoreMode.needsScores() || getQueryCache() != null
        ? weight
        : OpaqueWeight.NO_CACHE.doCache(weight, getQueryCachingPolicy());
  }

  @Override
  protected void searchLeaf(
      LeafReaderContext context, int minDocId, int maxDocId, Weight weight, Collector collector)
      throws IOException {
    LeafCollector leafCollector;
    try {
      leafCollector = collector.getLeafCollector(context);
    } catch (CollectionTerminatedException e) {
      return;
    }
    DocSet visible = context.reader() instanceof ViewLeaf leaf ? leaf.getLiveDocs() : null;
    int min = visible == null ? minDocId : Math.max(minDocId, visible.first());
    int max = Math.min(maxDocId, visible == null ? context.reader().maxDoc() : visible.end());
    ScorerSupplier supplier = min < max ? weight.scorerSupplier(context) : null;
    if (supplier != null) {
      supplier.setTopLevelScoringClause();
      boolean masked =
          visible != null
              && visible.cardinality() < visible.span()
              && !(weight instanceof ConjunctionWeight);
      BulkScorer scorer =
          masked && visible.sparserThanOneIn(breakEven(weight.getQuery(), collector.scoreMode()))
              ? new LeapfrogScorer(supplier.get(visible.cardinality()), visible.iterator())
              : supplier.bulkScorer();
      try {
        score(scorer, leafCollector, masked ? visible : null, min, max);
      } catch (CollectionTerminatedException e) {
        // The collector has all that it wants from this segment.
      }
    }
    leafCollector.finish();
  }

  private static int breakEven(Query query, ScoreMode scoreMode) {
    if (query instanceof PhraseQuery || query instanceof MultiPhraseQuery) {
      return PHRASE_BREAK_EVEN;
    }
    boolean union =
        query instanceof DisjunctionMaxQuery
            || (query instanceof BooleanQuery bool
                && bool.getClauses(Occur.SHOULD).size() == bool.clauses().size());
    return union || !scoreMode.needsScores() ? BULK_BREAK_EVEN : TERM_BREAK_EVEN;
  }

  /** Scores a range in windows, each sized from the time that the one before it took. */
  private void score(BulkScorer scorer, LeafCollector collector, Bits live, int min, int max)
      throws IOException {
    QueryTimeout timeout = getTimeout();
    if (timeout == null) {
      scorer.score(collector, live, min, max);
      return;
    }
    long window = Math.max(1, (max - min) * FIRST_WINDOW_MATCHES / Math.max(1, scorer.cost()));
    for (int from = min; from < max; ) {
      if (timeout.shouldExit()) {
        timedOut = true;
        return;
      }
      if (window >= max - from) {
        scorer.score(collector, live, from, max);
        return;
      }
      long start = System.nanoTime();
      from = scorer.score(collector, live, from, (int) (from + window));
      long nanos = Math.max(1, System.nanoTime() - start);
      window = Math.clamp(window * WINDOW_NANOS / nanos, 1, window * MAX_WINDOW_GROWTH);
    }
  }

  @Override
  public boolean timedOut() {
    return timedOut;
  }
}
