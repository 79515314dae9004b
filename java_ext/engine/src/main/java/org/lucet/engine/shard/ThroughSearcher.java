package org.lucet.engine.shard;

import java.io.IOException;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Weight;

/**
 * The child of a function score, which would make its weight behind the searcher's back, and so
 * without the {@link Statistics} of other shards.
 */
public final class ThroughSearcher extends Query {
  private final Query child;

  public ThroughSearcher(Query child) {
    this.child = child;
  }

  @Override
  public Query rewrite(IndexSearcher searcher) throws IOException {
    Query rewritten = child.rewrite(searcher);
    return rewritten == child ? this : new ThroughSearcher(rewritten);
  }

  @Override
  public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost)
      throws IOException {
    return searcher.createWeight(child, mode, boost);
  }

  @Override
  public void visit(QueryVisitor visitor) {
    child.visit(visitor);
  }

  @Override
  public String toString(String field) {
    return child.toString(field);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ThroughSearcher that && child.equals(that.child);
  }

  @Override
  public int hashCode() {
    return child.hashCode();
  }
}
