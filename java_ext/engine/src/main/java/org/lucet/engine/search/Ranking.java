package org.lucet.engine.search;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.TopFieldCollector;
import org.apache.lucene.search.TopFieldCollectorManager;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.wire.Node;
import org.lucet.search.TopScores;

/**
 * Puts a query's matches in order. The order is null for plain scores, or {@code ["scores",
 * position or null, rescore steps]}, or {@code ["keys", position or null, sort keys, collapse
 * column or null, whether to score the hits]}.
 */
final class Ranking {
  private final Node order;
  private final Query query;
  private final Searcher searcher;
  private final List<Rescoring> steps = new ArrayList<>();
  private SortKeys keys;

  Ranking(Node order, Query query, Searcher searcher) {
    this.order = order;
    this.query = query;
    this.searcher = searcher;
  }

  boolean isByKeys() {
    return order != null && order.kind().equals("keys");
  }

  boolean rescores() {
    return order != null && !isByKeys() && order.node(2).size() > 0;
  }

  /** Whether it needs the query's scores. */
  boolean scores() {
    return !isByKeys()
        || order.bool(4)
        || order.nodes(2).stream().anyMatch(key -> key.node(0).kind().equals("score"));
  }

  /**
   * The hits from rank {@code start}, at most {@code size} of them. They are this shard's own,
   * unless it {@link #rescores}, which takes the hits of all shards.
   */
  ScoreDoc[] page(int start, int size) throws IOException {
    int most = rescores() ? Integer.MAX_VALUE : searcher.getIndexReader().numDocs();
    int end = (int) Math.min((long) start + size, most);
    if (start >= end) {
      return new ScoreDoc[0];
    }
    if (order == null) {
      return slice(Best.of(query, end, searcher), start, end);
    }
    if (order.kind().equals("scores")) {
      return slice(byScore(end), start, end);
    }
    ScoreDoc[] hits = slice(byKeys(end), start, end);
    if (order.bool(4)) {
      TopFieldCollector.populateScores(hits, searcher, query);
    }
    return hits;
  }

  /** Null unless the order is by keys. */
  Object[] sortValues(ScoreDoc[] hits) {
    return keys == null
        ? null
        : Arrays.stream(hits).map(hit -> keys.values((FieldDoc) hit)).toArray();
  }

  /** Orders {@link #sortValues} that have crossed between shards. */
  Comparator<Node> orderOfSortValues() {
    return ValueOrder.of(order.nodes(2));
  }

  /** Null unless it collapses. */
  Object[] groupKeys(ScoreDoc[] hits) throws IOException {
    return isByKeys() && order.has(3)
        ? Collapsing.keys(order.node(3)).readAll(searcher, hits)
        : null;
  }

  Explanation explain(int doc) throws IOException {
    Explanation explanation = searcher.explain(query, doc);
    for (Rescoring step : steps) {
      explanation = step.explain(explanation, doc, searcher);
    }
    return explanation;
  }

  private ScoreDoc[] byScore(int end) throws IOException {
    int needed = end;
    for (Node step : order.nodes(2)) {
      steps.add(new Rescoring(step, searcher));
      needed = Math.max(needed, steps.getLast().window());
    }
    searcher.shareStatistics();
    TopScores.Hit[] hits =
        order.has(1) ? after(order.node(1), needed) : Best.of(query, needed, searcher);
    if (rescores()) {
      hits = searcher.cut(hits, needed);
    }
    for (Rescoring step : steps) {
      step.apply(hits, searcher);
    }
    return hits;
  }

  private TopScores.Hit[] after(Node position, int n) throws IOException {
    BytesRef id = Objects.requireNonNullElse(position.term(1), SortKeys.AFTER_EVERY_ID);
    return searcher.collect(query, searcher.topScores(n).after(position.floatValue(0), id)).hits();
  }

  private ScoreDoc[] byKeys(int end) throws IOException {
    keys = new SortKeys(order.nodes(2), order.node(1), searcher.getIndexReader());
    if (order.has(3)) {
      return Collapsing.leaders(query, order.node(3), keys.sort(), end, searcher);
    }
    FieldDoc after = order.has(1) ? keys.position(order.node(1)) : null;
    Sort sort = keys.sort();
    if (after == null) {
      TopFieldCollector few =
          new TopFieldCollectorManager(keys.sortOfFew(), end, null, Integer.MAX_VALUE)
              .newCollector();
      if (FirstByNumber.collect(query, sort.getSort()[0], end, few, searcher)) {
        return few.topDocs().scoreDocs;
      }
    }
    return searcher.search(query, new TopFieldCollectorManager(sort, end, after, end)).scoreDocs;
  }

  private static ScoreDoc[] slice(ScoreDoc[] hits, int start, int end) {
    return start == 0 && hits.length <= end
        ? hits
        : Arrays.copyOfRange(hits, Math.min(start, hits.length), Math.min(end, hits.length));
  }
}
