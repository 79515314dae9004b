package org.lucet.engine.query;

import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.QueryTimeout;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.Collector;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.Weight;
import org.apache.lucene.search.similarities.Similarity;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.shard.Cuts;
import org.lucet.engine.shard.Shards;
import org.lucet.engine.shard.Statistics;
import org.lucet.engine.store.Reserved;
import org.lucet.engine.wire.Node;
import org.lucet.engine.words.Words;
import org.lucet.search.PinnedQuery;
import org.lucet.search.TopScores;
import org.lucet.view.ViewReader;
import org.lucet.view.ViewSearcher;

/** The one searcher: a view of a snapshot, for one request on one thread. */
public final class Searcher extends ViewSearcher {
  private static final int MAX_TERMS = 65_536;

  static {
    IndexSearcher.setMaxClauseCount(Math.max(MAX_TERMS, IndexSearcher.getMaxClauseCount()));
  }

  /** Resolves a plan node that picks its own top documents. */
  interface Picker {
    PinnedQuery pick(Node plan, Searcher searcher) throws IOException;
  }

  private final Deadline deadline;
  private final boolean ranked;
  private final Shards shards;

  /** Null for a lone index. */
  private final OtherShards others;

  private Map<Node, PinnedQuery> pinned;

  public Searcher(
      ViewReader view, Similarity similarity, Deadline deadline, boolean ranked, Shards shards)
      throws IOException {
    super(view);
    this.ranked = ranked;
    setSimilarity(similarity);
    this.deadline = deadline;
    this.shards = shards;
    this.others = shards.several() ? new OtherShards(this) : null;
  }

  public Shards shards() {
    return shards;
  }

  /** Null for a lone index, and for a view's filter, which has no searcher. */
  static OtherShards others(Searcher searcher) {
    return searcher == null ? null : searcher.others;
  }

  @Override
  public QueryTimeout getTimeout() {
    return deadline;
  }

  public Deadline deadline() {
    return deadline;
  }

  /** False once the view is past its guardrail. */
  public boolean ranked() {
    return ranked;
  }

  Query rankedOrConstant(Query query) {
    return ranked ? query : new ConstantScoreQuery(query);
  }

  /**
   * Over several shards, all must build a plan together the first time. The query then matches this
   * shard's documents with no further round, and scores them after {@link #shareStatistics}.
   */
  public Query build(Node plan) throws IOException {
    return others == null ? Queries.build(plan, this) : others.build(plan);
  }

  /** Readies the queries built so far for scoring. It takes a round only if they have new terms. */
  public void shareStatistics() throws IOException {
    if (others != null) {
      others.shareStatistics();
    }
  }

  /** A searcher with the statistics of these terms and their fields, over all shards. */
  IndexSearcher statisticsOf(Collection<Term> terms) throws IOException {
    return others == null ? this : others.statisticsOf(terms);
  }

  @Override
  public CollectionStatistics collectionStatistics(String field) throws IOException {
    return others == null ? super.collectionStatistics(field) : others.statistics.of(field);
  }

  @Override
  public TermStatistics termStatistics(Term term, int docFreq, long totalTermFreq)
      throws IOException {
    return others != null && others.statistics.of(term) instanceof TermStatistics ofAll
        ? ofAll
        : super.termStatistics(term, docFreq, totalTermFreq);
  }

  @Override
  public Weight createWeight(Query query, ScoreMode scoreMode, float boost) throws IOException {
    if (others == null || !scoreMode.needsScores() || !Statistics.weighs(query)) {
      return super.createWeight(query, scoreMode, boost);
    }
    Similarity usual = getSimilarity();
    setSimilarity(others.statistics.similarityFor(query, boost));
    try {
      return super.createWeight(query, scoreMode, boost);
    } finally {
      setSimilarity(usual);
    }
  }

  public <C extends Collector> C collect(Query query, C collector) throws IOException {
    return !collector.scoreMode().needsScores() && Words.collect(query, collector, this, deadline)
        ? collector
        : search(query, Collecting.with(collector));
  }

  @Override
  public int count(Query query) throws IOException {
    int[] count = {0};
    // The index holds a single term's count.
    return !(query instanceof TermQuery)
            && Words.find(query, this, deadline, (leaf, matches) -> count[0] += matches.count())
        ? count[0]
        : super.count(query);
  }

  /** A collector of the best {@code n}, with ties broken by id. */
  public TopScores topScores(int n) {
    return new TopScores(n, Reserved.ID, Reserved.ID_BYTES);
  }

  /** This shard's own. */
  public TopScores.Hit[] best(Query query, int n) throws IOException {
    if (query instanceof PinnedQuery given) {
      return TopScores.best(getIndexReader(), given.hits(), n, Reserved.ID, Reserved.ID_BYTES);
    }
    TopScores top = topScores(n);
    return (Words.best(query, n, top, this, deadline) ? top : collect(query, top)).hits();
  }

  /** The best {@code n} of all shards' hits, as in {@link Cuts}. Takes this shard's, in order. */
  public TopScores.Hit[] cut(TopScores.Hit[] own, int n) throws IOException {
    return others == null ? own : others.cut(List.<TopScores.Hit[]>of(own), n).getFirst();
  }

  /** Picks once, however often a request names the same node. */
  PinnedQuery pin(Node plan, Picker picker) throws IOException {
    if (pinned == null) {
      pinned = new HashMap<>();
    }
    PinnedQuery query = pinned.get(plan);
    if (query == null) {
      query = picker.pick(plan, this);
      pinned.put(plan, query);
    }
    return query;
  }
}
