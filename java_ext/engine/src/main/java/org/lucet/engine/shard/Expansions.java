package org.lucet.engine.shard;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.MultiTermQuery.RewriteMethod;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.lucet.engine.wire.Node;

/**
 * Expands one search's patterns over the terms of all shards. Terms are chosen by closeness and
 * order, so one that is chosen overall is chosen by every shard that has it, and Lucene's rewrite
 * of all the shards' choices is that of one index.
 */
public final class Expansions {
  private final IndexSearcher local;
  private final Shards shards;
  private final Statistics statistics;

  /** A pattern has null until its round. */
  private final Map<MultiTermQuery, Query> expanded = new HashMap<>();

  public Expansions(IndexSearcher local, Shards shards, Statistics statistics) {
    this.local = local;
    this.shards = shards;
    this.statistics = statistics;
  }

  /** Stands in for a method that chooses or weighs terms. Its query must be {@link #post}ed. */
  public RewriteMethod across(RewriteMethod method) {
    return new Across(method);
  }

  /** The pattern can be rewritten after the next round. False if it needs none. */
  public boolean post(MultiTermQuery pattern) throws IOException {
    if (expanded.containsKey(pattern)) {
      return expanded.get(pattern) == null;
    }
    Across across = (Across) pattern.getRewriteMethod();
    expanded.put(pattern, null);
    String field = pattern.getField();
    statistics.wantField(field);
    Set<Term> found = new HashSet<>();
    across.method.rewrite(local, pattern).visit(QueryVisitor.termCollector(found));
    List<Term> chosen = new ArrayList<>(found);
    shards.post(
        "expansion of " + pattern,
        new Object[] {chosen.stream().map(Term::bytes).toList(), statistics.counts(chosen)},
        states -> {
          Dictionary choices = new Dictionary();
          for (Node state : states) {
            List<Term> theirs = state.terms(0).stream().map(t -> new Term(field, t)).toList();
            Statistics.add(state.nodes(1), theirs, choices);
          }
          IndexSearcher all = new IndexSearcher(choices);
          expanded.put(pattern, all.rewrite(across.method.rewrite(all, pattern)));
        });
    return true;
  }

  private final class Across extends RewriteMethod {
    private final RewriteMethod method;

    Across(RewriteMethod method) {
      this.method = method;
    }

    /** A highlighter rewrites on a searcher of its own, over one text. */
    @Override
    public Query rewrite(IndexSearcher searcher, MultiTermQuery pattern) throws IOException {
      return searcher == local ? expanded.get(pattern) : method.rewrite(searcher, pattern);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Across that && method.equals(that.method);
    }

    @Override
    public int hashCode() {
      return method.hashCode();
    }
  }
}
