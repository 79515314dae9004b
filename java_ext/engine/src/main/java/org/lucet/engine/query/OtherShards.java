package org.lucet.engine.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.Query;
import org.lucet.engine.shard.Cuts;
import org.lucet.engine.shard.Expansions;
import org.lucet.engine.shard.Shards;
import org.lucet.engine.shard.Statistics;
import org.lucet.engine.store.Reserved;
import org.lucet.engine.wire.Node;
import org.lucet.search.PinnedQuery;
import org.lucet.search.TopScores;
import org.lucet.search.TopScores.Hit;

/** What one searcher learns from the other shards, in as few rounds as it can. */
final class OtherShards {
  final Statistics statistics;
  private final Searcher searcher;
  private final Shards shards;
  private final Expansions expansions;

  /** Inner hits build their queries for each hit, when shards are no longer in step. */
  private final Map<Node, Query> built = new HashMap<>();

  private final Map<Query, Float> bestScores = new IdentityHashMap<>();

  /** Whether a query cannot even match before the next round. */
  private boolean incomplete;

  OtherShards(Searcher searcher) throws IOException {
    this.searcher = searcher;
    shards = searcher.shards();
    statistics = new Statistics(searcher, shards);
    expansions = new Expansions(searcher, shards, statistics);
  }

  Query build(Node plan) throws IOException {
    Query query = built.get(plan);
    if (query == null) {
      query = Queries.build(plan, searcher);
      built.put(plan, query);
      statistics.want(query);
    }
    if (incomplete) {
      exchange();
    }
    return query;
  }

  void exchange() throws IOException {
    statistics.post();
    shards.exchange();
    incomplete = false;
  }

  /** For a query whose scores decide what matches. */
  void matchesByScore(Query query) {
    statistics.want(query);
    incomplete = true;
  }

  MultiTermQuery.RewriteMethod across(MultiTermQuery.RewriteMethod method) {
    return expansions.across(method);
  }

  void expand(MultiTermQuery pattern) throws IOException {
    expansions.post(pattern);
    incomplete = true;
  }

  IndexSearcher statisticsOf(Collection<Term> terms) throws IOException {
    statistics.want(terms);
    exchange();
    return statistics.whole();
  }

  List<Hit[]> cut(List<Hit[]> lists, int n) throws IOException {
    List<Hit[]> best = new ArrayList<>();
    lists.forEach(own -> Cuts.post(shards, own, n, best::add));
    exchange();
    return best;
  }

  /** Keeps those of this shard's picks that are among the best {@code n} of all. */
  PinnedQuery cut(PinnedQuery picked, int n) throws IOException {
    IndexReader reader = searcher.getIndexReader();
    Hit[] own = TopScores.best(reader, picked.hits(), n, Reserved.ID, Reserved.ID_BYTES);
    Hit[] best = searcher.cut(own, n);
    PinnedQuery kept = new PinnedQuery(reader, Cuts.own(best), picked.description());
    bestScores.put(kept, best.length == 0 ? 0 : best[0].score);
    return kept;
  }

  /** Null unless the query came from {@link #cut(PinnedQuery, int)}. */
  Float bestScore(Query query) {
    return bestScores.get(query);
  }
}
