package org.lucet.engine.query;

import java.util.Arrays;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermStates;
import org.apache.lucene.search.BlendedTermQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TopTermsRewrite;

/**
 * A term that scores with a frequency other than its own. Lucene takes that for equal to the plain
 * term, and merges such clauses into whichever its hash order puts first, so that scores would
 * differ from one process to the next.
 */
final class BlendedTerm extends TermQuery {
  private static final BlendedTermQuery.RewriteMethod SUM =
      new BlendedTermQuery.RewriteMethod() {
        @Override
        public Query rewrite(Query[] terms) {
          return BlendedTermQuery.BOOLEAN_REWRITE.rewrite(
              Arrays.stream(terms).map(BlendedTerm::of).toArray(Query[]::new));
        }
      };

  BlendedTerm(Term term, TermStates states) {
    super(term, states);
  }

  private static Query of(Query query) {
    if (query instanceof BoostQuery boosted) {
      return new BoostQuery(of(boosted.getQuery()), boosted.getBoost());
    }
    TermQuery term = (TermQuery) query;
    return new BlendedTerm(term.getTerm(), term.getTermStates());
  }

  @Override
  public boolean equals(Object other) {
    return super.equals(other)
        && getTermStates().docFreq() == ((TermQuery) other).getTermStates().docFreq();
  }

  @Override
  public int hashCode() {
    return 31 * super.hashCode() + getTermStates().docFreq();
  }

  /** Expands to a pattern's closest terms, each with the frequency of the commonest. */
  static final class Rewrite extends TopTermsRewrite<BlendedTermQuery.Builder> {
    Rewrite(int size) {
      super(size);
    }

    @Override
    protected int getMaxSize() {
      return IndexSearcher.getMaxClauseCount();
    }

    @Override
    protected BlendedTermQuery.Builder getTopLevelBuilder() {
      return new BlendedTermQuery.Builder().setRewriteMethod(SUM);
    }

    @Override
    protected void addClause(
        BlendedTermQuery.Builder builder, Term term, int docs, float boost, TermStates states) {
      builder.add(term, boost, states);
    }

    @Override
    protected Query build(BlendedTermQuery.Builder builder) {
      return builder.build();
    }
  }
}
