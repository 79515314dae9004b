package org.lucet.engine.search;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.internal.hppc.IntHashSet;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.store.Reserved;
import org.lucet.search.PinnedQuery;
import org.lucet.search.TopScores;

/** A query's best hits on this shard, by the quickest way that its form allows. */
final class Best {
  private Best() {}

  static TopScores.Hit[] of(Query query, int n, Searcher searcher) throws IOException {
    float shared = FirstById.sharedScore(query);
    if (!Float.isNaN(shared)) {
      return FirstById.best(query, shared, n, searcher);
    }
    // Rewriting flattens unions, which decides how their sums round.
    Query rewritten = isHybrid(query) ? searcher.rewrite(query) : query;
    return isHybrid(rewritten)
        ? ofHybrid((BooleanQuery) rewritten, n, searcher)
        : searcher.best(rewritten, n);
  }

  /** Whether it is a union of pinned documents and something else. */
  private static boolean isHybrid(Query query) {
    if (!(query instanceof BooleanQuery bool) || bool.getMinimumNumberShouldMatch() > 1) {
      return false;
    }
    int pinned = 0;
    for (BooleanClause clause : bool) {
      if (clause.occur() != Occur.SHOULD) {
        return false;
      }
      pinned += unboosted(clause.query()) instanceof PinnedQuery ? 1 : 0;
    }
    return pinned > 0 && pinned < bool.clauses().size();
  }

  private static Query unboosted(Query query) {
    return query instanceof BoostQuery boosted ? unboosted(boosted.getQuery()) : query;
  }

  /**
   * Pinned scores only add, so a hit is either pinned or among the best of the other clauses alone.
   * Within the union, Lucene would score every match of a clause that is a boolean itself.
   */
  private static TopScores.Hit[] ofHybrid(BooleanQuery union, int n, Searcher searcher)
      throws IOException {
    List<ScoreDoc> hits = new ArrayList<>();
    IntHashSet pinnedDocs = new IntHashSet();
    List<BooleanClause> others = new ArrayList<>();
    for (BooleanClause clause : union) {
      if (unboosted(clause.query()) instanceof PinnedQuery pinned) {
        Arrays.stream(pinned.hits()).filter(hit -> pinnedDocs.add(hit.doc)).forEach(hits::add);
      } else {
        others.add(clause);
      }
    }
    Object[] sums = Scores.of(union, searcher).readAll(searcher, hits.toArray(ScoreDoc[]::new));
    for (int i = 0; i < sums.length; i++) {
      hits.get(i).score = (Float) sums[i];
    }
    Query rest =
        others.size() == 1
            ? others.getFirst().query()
            : new BooleanQuery.Builder().add(others).build();
    for (ScoreDoc hit : of(rest, n, searcher)) {
      if (!pinnedDocs.contains(hit.doc)) {
        hits.add(hit);
      }
    }
    return TopScores.best(
        searcher.getIndexReader(),
        hits.toArray(ScoreDoc[]::new),
        n,
        Reserved.ID,
        Reserved.ID_BYTES);
  }
}
