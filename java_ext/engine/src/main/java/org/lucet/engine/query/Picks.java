package org.lucet.engine.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.lucet.engine.shard.Cuts;
import org.lucet.engine.shard.Shards;
import org.lucet.engine.store.Reserved;
import org.lucet.engine.wire.Node;
import org.lucet.search.LiveRescoreTopNQuery;
import org.lucet.search.PinnedQuery;
import org.lucet.search.TopScores;
import org.lucet.search.TopScores.Hit;

/** The plan nodes, besides kNN, that need a search of their own before they can be scored. */
final class Picks {
  private Picks() {}

  /** Takes the plan of {@link Neighbours#pick}. */
  static Query nearest(Node plan, Searcher searcher) throws IOException {
    return ofAllShards(plan, Neighbours::pick, neighbours(plan), searcher);
  }

  private static int neighbours(Node knn) {
    return knn.integer(4);
  }

  /** {@code ["rescore_top_n", query, values, n]} */
  static Query rescoreTopN(Node plan, Searcher searcher) throws IOException {
    return ofAllShards(plan, Picks::rescoreOwn, plan.integer(3), searcher);
  }

  /** Those of this shard's picks that are among the best {@code n} of all. */
  private static Query ofAllShards(Node plan, Searcher.Picker picker, int n, Searcher searcher)
      throws IOException {
    PinnedQuery own = searcher.pin(plan, picker);
    if (!searcher.shards().several()) {
      return own;
    }
    Hit[] best = cut(plan, own, n, searcher);
    return best == null
        ? own
        : new PinnedQuery(searcher.getIndexReader(), Cuts.own(best), own.description());
  }

  private static Hit[] cut(Node plan, PinnedQuery own, int n, Searcher searcher)
      throws IOException {
    IndexReader reader = searcher.getIndexReader();
    return Searcher.others(searcher)
        .cut(plan, () -> TopScores.best(reader, own.hits(), n, Reserved.ID, Reserved.ID_BYTES), n);
  }

  private static PinnedQuery rescoreOwn(Node plan, Searcher searcher) throws IOException {
    Query rescoring =
        new LiveRescoreTopNQuery(
            searcher.build(plan.node(1)),
            ScoreSources.build(plan.node(2)),
            plan.integer(3),
            Reserved.ID,
            Reserved.ID_BYTES);
    searcher.shareStatistics();
    return (PinnedQuery) rescoring.rewrite(searcher);
  }

  /** {@code ["pinned", doc numbers, scores, description]}: what a Python callback returned. */
  static PinnedQuery given(Node plan, Searcher searcher) {
    Node docs = plan.node(1);
    float[] scores = plan.floats(2);
    Shards shards = searcher.shards();
    ScoreDoc[] hits =
        IntStream.range(0, scores.length)
            .filter(i -> shards.ownDoc(docs.longValue(i)) >= 0)
            .mapToObj(i -> new ScoreDoc(shards.ownDoc(docs.longValue(i)), scores[i]))
            .toArray(ScoreDoc[]::new);
    return new PinnedQuery(searcher.getIndexReader(), hits, plan.string(3));
  }

  /**
   * {@code ["fusion", [[query, weight, method], ...], window, rank constant, description]}: sums
   * what each query's best {@code window} hits earn, and keeps the best {@code window}.
   */
  static PinnedQuery fuse(Node plan, Searcher searcher) throws IOException {
    int window = plan.integer(2);
    List<Node> legs = plan.nodes(1);
    List<Query> queries = new ArrayList<>();
    for (Node leg : legs) {
      queries.add(searcher.build(leg.node(0)));
    }
    List<Hit[]> best = bestOfEach(queries, window, searcher);
    Map<Long, Hit> sums = new HashMap<>();
    for (int i = 0; i < legs.size(); i++) {
      Node leg = legs.get(i);
      Hit[] hits = best.get(i);
      float[] earned = earnings(hits, leg.string(2), plan.integer(3));
      for (int rank = 0; rank < hits.length; rank++) {
        Hit hit = hits[rank];
        hit.score = leg.floatValue(1) * earned[rank];
        Hit first = sums.putIfAbsent((long) hit.shardIndex << 32 | hit.doc, hit);
        if (first != null) {
          first.score += hit.score;
        }
      }
    }
    Hit[] fused = sums.values().stream().sorted(TopScores.ORDER).limit(window).toArray(Hit[]::new);
    return new PinnedQuery(searcher.getIndexReader(), Cuts.own(fused), plan.string(4));
  }

  /** Each query's best {@code n} hits over all shards. */
  private static List<Hit[]> bestOfEach(List<Query> queries, int n, Searcher searcher)
      throws IOException {
    searcher.shareStatistics();
    List<Hit[]> own = new ArrayList<>();
    for (Query query : queries) {
      own.add(searcher.best(query, n));
    }
    return Searcher.others(searcher) instanceof OtherShards others ? others.cut(own, n) : own;
  }

  private static float[] earnings(ScoreDoc[] hits, String method, int rankConstant) {
    double length = Math.sqrt(Arrays.stream(hits).mapToDouble(hit -> hit.score * hit.score).sum());
    float[] earned = new float[hits.length];
    for (int rank = 0; rank < hits.length; rank++) {
      float score = hits[rank].score;
      float lowest = hits[hits.length - 1].score;
      float spread = hits[0].score - lowest;
      earned[rank] =
          switch (method) {
            case "rrf" -> 1f / (rankConstant + rank + 1);
            case "minmax" -> spread == 0 ? 1 : (score - lowest) / spread;
            case "l2_norm" -> length == 0 ? 0 : (float) (score / length);
            default -> score;
          };
    }
    return earned;
  }

  /** {@code ["relative", query, reference]}: scores as shares of the reference's best score. */
  static Query relative(Node plan, Searcher searcher) throws IOException {
    Query query = Queries.build(plan.node(1), searcher);
    ScoreDoc[] best = searcher.ranked() ? bestOfReference(plan, query, searcher) : null;
    return best == null || best.length == 0 || best[0].score < Float.MIN_NORMAL
        ? query
        : new BoostQuery(query, 1 / best[0].score);
  }

  /** Hits that start with the best. Null as in {@link OtherShards.Answers#get}. */
  private static ScoreDoc[] bestOfReference(Node plan, Query query, Searcher searcher)
      throws IOException {
    Node reference = plan.node(2);
    OtherShards others = Searcher.others(searcher);
    if (reference.kind().equals("knn")) {
      PinnedQuery own = searcher.pin(reference, Neighbours::pick);
      return others == null ? own.hits() : cut(reference, own, neighbours(reference), searcher);
    }
    if (others == null) {
      return searcher.best(reference.equals(plan.node(1)) ? query : searcher.build(reference), 1);
    }
    Query built = searcher.build(reference);
    searcher.shareStatistics();
    return others.cut(plan, () -> searcher.best(built, 1), 1);
  }
}
