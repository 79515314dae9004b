package org.lucet.engine.shard;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.lucene.search.ScoreDoc;
import org.lucet.engine.wire.Node;
import org.lucet.search.TopScores;
import org.lucet.search.TopScores.Hit;

/**
 * The best hits of all shards. Another shard's hit has that shard's place as its {@code
 * shardIndex}, and a doc id that means nothing here.
 */
public final class Cuts {
  private Cuts() {}

  /** Gives the best {@code n}, best first, after the next round. */
  public static void post(Shards shards, Hit[] own, int n, Consumer<Hit[]> receiver) {
    shards.post(
        "best " + n,
        Arrays.stream(own).map(hit -> new Object[] {hit.doc, hit.score, hit.key}).toArray(),
        states -> {
          List<Hit> all = new ArrayList<>();
          for (int shard = 0; shard < states.size(); shard++) {
            for (int i = 0; i < states.get(shard).size(); i++) {
              Node row = states.get(shard).node(i);
              all.add(new Hit(row.integer(0), row.floatValue(1), row.term(2)));
              all.getLast().shardIndex = shard == shards.self() ? -1 : shard;
            }
          }
          receiver.accept(all.stream().sorted(TopScores.ORDER).limit(n).toArray(Hit[]::new));
        });
  }

  /** A value for each of all shards' hits, in one round. Takes those of this shard's own. */
  public static Object[] values(Shards shards, Hit[] hits, Object[] own) throws IOException {
    List<Node> states = shards.gather("values of " + hits.length + " hits", own);
    int[] taken = new int[states.size()];
    Object[] values = new Object[hits.length];
    for (int i = 0; i < hits.length; i++) {
      int shard = shardOf(hits[i], shards);
      values[i] = states.get(shard).get(taken[shard]++);
    }
    return values;
  }

  public static int shardOf(ScoreDoc hit, Shards shards) {
    return isOwn(hit) ? shards.self() : hit.shardIndex;
  }

  public static boolean isOwn(ScoreDoc hit) {
    return hit.shardIndex < 0;
  }

  public static Hit[] own(Hit[] hits) {
    return Arrays.stream(hits).filter(Cuts::isOwn).toArray(Hit[]::new);
  }
}
