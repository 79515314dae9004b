package org.lucet.engine.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.IOConsumer;
import org.apache.lucene.util.IOSupplier;
import org.lucet.engine.shard.Cuts;
import org.lucet.engine.shard.Expansions;
import org.lucet.engine.shard.Shards;
import org.lucet.engine.shard.Statistics;
import org.lucet.engine.wire.Node;
import org.lucet.search.TopScores.Hit;

/**
 * What one searcher learns from the other shards. A clause that has a question for them posts it
 * and gives a stand-in, and the plan is built again after the round, which all its clauses share.
 */
final class OtherShards {
  /** The answers to one kind of question. */
  final class Answers<K, V> {
    private final Map<K, V> known = new HashMap<>();

    /** Null until after the round, when the caller must give a stand-in. */
    V get(K question, IOConsumer<Consumer<V>> post) throws IOException {
      if (!known.containsKey(question)) {
        known.put(question, null);
        post.accept(answer -> known.put(question, answer));
      }
      V answer = known.get(question);
      if (answer == null) {
        postpone();
      }
      return answer;
    }
  }

  final Statistics statistics;
  final Answers<List<Object>, List<Node>> completions = new Answers<>();
  private final Answers<Node, Hit[]> cuts = new Answers<>();
  private final Searcher searcher;
  private final Shards shards;
  private final Expansions expansions;

  /** Inner hits build their queries for each hit, when shards are no longer in step. */
  private final Map<Node, Query> built = new HashMap<>();

  private int standIns;

  /** Whether the query being built cannot even match before a round. */
  private boolean roundIsDue;

  OtherShards(Searcher searcher) throws IOException {
    this.searcher = searcher;
    shards = searcher.shards();
    statistics = new Statistics(searcher, shards);
    expansions = new Expansions(searcher, shards, statistics);
  }

  Query build(Node plan) throws IOException {
    while (!built.containsKey(plan)) {
      int before = standIns;
      boolean dueForOuterQuery = roundIsDue;
      roundIsDue = false;
      Query query = Queries.build(plan, searcher);
      statistics.want(query);
      if (roundIsDue) {
        exchange();
      } else {
        roundIsDue = dueForOuterQuery;
      }
      if (standIns == before) {
        built.put(plan, query);
      }
    }
    return built.get(plan);
  }

  private void postpone() {
    standIns++;
    roundIsDue = true;
  }

  /** If false, it has them after the round, and the caller must give a stand-in. */
  boolean hasStatisticsOf(Collection<Term> terms) {
    if (statistics.has(terms)) {
      return true;
    }
    statistics.want(terms);
    postpone();
    return false;
  }

  /** Statistics ride on any round. */
  private void exchange() throws IOException {
    statistics.post();
    shards.exchange();
    roundIsDue = false;
  }

  void shareStatistics() throws IOException {
    if (statistics.post()) {
      exchange();
    }
  }

  IndexSearcher statisticsOf(Collection<Term> terms) throws IOException {
    statistics.want(terms);
    shareStatistics();
    return statistics.whole();
  }

  /** For a query whose scores decide what matches. */
  void matchesByScore(Query query) {
    statistics.want(query);
    roundIsDue = true;
  }

  MultiTermQuery.RewriteMethod across(MultiTermQuery.RewriteMethod method) {
    return expansions.across(method);
  }

  void expand(MultiTermQuery pattern) throws IOException {
    roundIsDue |= expansions.post(pattern);
  }

  /** The best {@code n} of all shards' hits for each list, in one round. */
  List<Hit[]> cut(List<Hit[]> lists, int n) throws IOException {
    List<Hit[]> best = new ArrayList<>();
    lists.forEach(own -> Cuts.post(shards, own, n, best::add));
    exchange();
    return best;
  }

  /** The best {@code n} of all shards' hits for a clause, or null as in {@link Answers#get}. */
  Hit[] cut(Node clause, IOSupplier<Hit[]> own, int n) throws IOException {
    return cuts.get(clause, answer -> Cuts.post(shards, own.get(), n, answer));
  }
}
