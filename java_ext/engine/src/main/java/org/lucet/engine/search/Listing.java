package org.lucet.engine.search;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.wire.Node;
import org.lucet.search.TopScores;

/** One page of a query's hits, as columns. Top-level hits and inner hits are both listed here. */
public final class Listing {
  /** Where the total stands in the result of {@link #run}. */
  static final int TOTAL = 4;

  private Listing() {}

  /**
   * Takes {@code [start, size, order, hit columns]} and returns {@code [ids, scores, sort values or
   * null, hit columns, total or null]}.
   */
  static Object[] run(Node plan, Query query, Searcher searcher) throws IOException {
    return searcher.shards().several()
        ? MergedListing.run(plan, List.of(query), searcher).getFirst()
        : own(plan, query, searcher, false);
  }

  /**
   * A listing for each query. Over several shards they share their rounds, and the arrays are
   * filled only when the read ends.
   */
  public static List<Object[]> runAll(Node plan, List<Query> queries, Searcher searcher)
      throws IOException {
    if (searcher.shards().several()) {
      return MergedListing.run(plan, queries, searcher);
    }
    List<Object[]> listings = new ArrayList<>();
    for (Query query : queries) {
      searcher.deadline().check();
      listings.add(own(plan, query, searcher, false));
    }
    return listings;
  }

  /** Takes this shard's own count. */
  static void putTotal(Object[] listing, int count, Searcher searcher) {
    searcher.shards().sumAtEnd("total", count, total -> listing[TOTAL] = total);
  }

  /** Of this shard's documents alone. */
  static Object[] own(Node plan, Query query, Searcher searcher, boolean count) throws IOException {
    Ranking ranking = new Ranking(plan.node(2), query, searcher);
    ScoreDoc[] hits = ranking.page(plan.integer(0), plan.integer(1));
    return new Object[] {
      ids(hits, searcher),
      scores(hits),
      ranking.sortValues(hits),
      columns(plan.node(3), hits, query, ranking, searcher),
      count ? searcher.count(query) : null
    };
  }

  static Object[] columns(
      Node plans, ScoreDoc[] hits, Query query, Ranking ranking, Searcher searcher)
      throws IOException {
    Object[] columns = new Object[plans.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] =
          HitColumns.build(plans.node(i), query, ranking, searcher).readAll(searcher, hits);
    }
    return columns;
  }

  static float[] scores(ScoreDoc[] hits) {
    float[] scores = new float[hits.length];
    for (int i = 0; i < hits.length; i++) {
      scores[i] = hits[i].score;
    }
    return scores;
  }

  static Object[] ids(ScoreDoc[] hits, Searcher searcher) throws IOException {
    if (!(hits instanceof TopScores.Hit[] keyed)) {
      return Stored.ID.readAll(searcher, hits);
    }
    Object[] ids = new Object[keyed.length];
    for (int i = 0; i < ids.length; i++) {
      ids[i] = Stored.id(keyed[i].key);
    }
    return ids;
  }
}
