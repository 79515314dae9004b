package org.lucet.engine.query;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.lucet.engine.store.Reserved;
import org.lucet.engine.wire.Node;
import org.lucet.search.PinnedQuery;
import org.lucet.search.TopScores;

/** Resolves a kNN clause to its global top k. */
final class Neighbours {
  private Neighbours() {}

  /**
   * {@code ["knn", field, "floats" or "bytes", vector, k, candidates, filter or null, lowest score,
   * whether the graph is quantized, the level of which each document gives one passage or null]}
   */
  static PinnedQuery pick(Node plan, Searcher searcher) throws IOException {
    String field = plan.string(1);
    int k = plan.integer(4);
    int candidates = plan.integer(5);
    Query filter = plan.has(6) ? searcher.build(plan.node(6)) : null;
    VectorTarget target = VectorTarget.of(field, plan.string(2), plan, 3);
    Nesting.Level parents = plan.has(9) ? new Nesting.Level(plan.node(9).string(1)) : null;
    List<ScoreDoc> found =
        new SegmentNeighbours(searcher, target, k, candidates, plan.bool(8), parents).find(filter);

    float lowest = plan.floatValue(7);
    found.removeIf(hit -> !(hit.score >= lowest));
    ScoreDoc[] close = found.toArray(ScoreDoc[]::new);
    return new PinnedQuery(
        searcher.getIndexReader(),
        cut(searcher, close, k),
        "vector similarity on " + field + ", within the nearest " + k);
  }

  /** Reads ids only if the cut falls among equal scores. */
  private static ScoreDoc[] cut(Searcher searcher, ScoreDoc[] hits, int k) throws IOException {
    if (hits.length <= k) {
      return hits;
    }
    Arrays.sort(hits, (a, b) -> Float.compare(b.score, a.score));
    return hits[k - 1].score > hits[k].score
        ? Arrays.copyOf(hits, k)
        : TopScores.best(searcher.getIndexReader(), hits, k, Reserved.ID, Reserved.ID_BYTES);
  }
}
