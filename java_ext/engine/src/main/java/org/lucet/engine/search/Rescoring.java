package org.lucet.engine.search;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.Query;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.shard.Cuts;
import org.lucet.engine.shard.Shards;
import org.lucet.engine.wire.Node;
import org.lucet.search.TopScores;
import org.lucet.search.TopScores.Hit;

/**
 * One {@code [window, query, first weight, second weight, mode]} step of {@code rescore}. It orders
 * its window anew; whatever its scores, the window stays ahead of the other hits.
 */
final class Rescoring {
  private final int window;
  private final Query query;
  private final float firstWeight;
  private final float secondWeight;
  private final String mode;
  private final List<Integer> rescored = new ArrayList<>();

  Rescoring(Node step, Searcher searcher) throws IOException {
    window = step.integer(0);
    query = searcher.build(step.node(1));
    firstWeight = step.floatValue(2);
    secondWeight = step.floatValue(3);
    mode = step.string(4);
  }

  int window() {
    return window;
  }

  void apply(Hit[] hits, Searcher searcher) throws IOException {
    int size = Math.min(window, hits.length);
    Object[] seconds = secondScores(Arrays.copyOf(hits, size), searcher);
    for (int i = 0; i < hits.length; i++) {
      hits[i].score *= firstWeight;
      if (i < size && seconds[i] instanceof Number second) {
        hits[i].score = combine(hits[i].score, second.floatValue() * secondWeight);
        if (Cuts.isOwn(hits[i])) {
          rescored.add(hits[i].doc);
        }
      }
    }
    Arrays.sort(hits, 0, size, TopScores.ORDER);
  }

  private Object[] secondScores(Hit[] hits, Searcher searcher) throws IOException {
    Object[] own = Scores.of(query, searcher).readAll(searcher, Cuts.own(hits));
    Shards shards = searcher.shards();
    return shards.several() ? Cuts.values(shards, hits, own) : own;
  }

  Explanation explain(Explanation before, int doc, Searcher searcher) throws IOException {
    Explanation first = weighted(before, firstWeight, "primary weight");
    if (!rescored.contains(doc)) {
      return first;
    }
    Explanation second = weighted(searcher.explain(query, doc), secondWeight, "secondary weight");
    float score = combine(first.getValue().floatValue(), second.getValue().floatValue());
    return Explanation.match(score, "rescored, " + mode + " of:", first, second);
  }

  private static Explanation weighted(Explanation score, float weight, String name) {
    return Explanation.match(
        score.getValue().floatValue() * weight,
        "product of:",
        score,
        Explanation.match(weight, name));
  }

  private float combine(float first, float second) {
    return switch (mode) {
      case "multiply" -> first * second;
      case "avg" -> (first + second) / 2;
      case "max" -> Math.max(first, second);
      case "min" -> Math.min(first, second);
      default -> first + second;
    };
  }
}
