package org.lucet.engine.search;

import java.io.IOException;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.Query;
import org.lucet.engine.aggregation.Aggregations;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.wire.Node;

/**
 * Runs one search. The query is built, and so pinned, once; hits and aggregations then each take
 * their own pass over it, which lets the hits skip and spares the aggregations from scoring.
 */
public final class Search {
  private Search() {}

  /**
   * Takes {@code [query, listing, timeout, extras]} and returns {@code [listing, aggregations]}.
   * Extras are null or {@code [whether to count, post filter, aggregations, what is counted and
   * aggregated if not the query]}.
   */
  public static Object[] run(Node plan, Searcher searcher) throws IOException {
    Query query = searcher.build(plan.node(0));
    Node extras = plan.node(3);
    if (extras == null) {
      return new Object[] {Listing.run(plan.node(1), query, searcher), null};
    }
    Query postFilter = extras.has(1) ? searcher.build(extras.node(1)) : null;
    Query matched = extras.has(3) ? searcher.build(extras.node(3)) : query;
    Object[] listing = Listing.run(plan.node(1), filtered(query, postFilter), searcher);
    Aggregations.Result aggregated =
        extras.has(2) ? Aggregations.run(extras.node(2), matched, query, searcher) : null;
    if (aggregated != null && postFilter == null) {
      Listing.putTotal(listing, aggregated.total(), searcher);
    } else if (aggregated != null || extras.bool(0)) {
      Listing.putTotal(listing, searcher.count(filtered(matched, postFilter)), searcher);
    }
    return new Object[] {listing, aggregated == null ? null : aggregated.answers()};
  }

  private static Query filtered(Query query, Query filter) {
    return filter == null
        ? query
        : new BooleanQuery.Builder().add(query, Occur.MUST).add(filter, Occur.FILTER).build();
  }
}
