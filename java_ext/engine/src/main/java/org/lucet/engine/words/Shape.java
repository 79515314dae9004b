package org.lucet.engine.words;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;

/** A query taken apart into terms and exact phrases, each required, optional or prohibited. */
final class Shape {
  /** Each term may be looked up once for every other, so Lucene's single pass wins beyond this. */
  private static final int MAX_TERMS = 16;

  /** A term, or a phrase with its terms' positions. */
  record Part(Query query, Occur occur, float boost, Term[] terms, int[] positions) {}

  final List<Part> parts = new ArrayList<>();
  final boolean scores;

  /** Whether a match needs one of the optional parts. */
  boolean needsOptional;

  private int terms;

  private Shape(boolean scores) {
    this.scores = scores;
  }

  /** Null for any other kind of query. */
  static Shape of(Query query, boolean scores, IndexSearcher searcher) throws IOException {
    Shape shape = new Shape(scores);
    if (shape.read(query) && !shape.repeats()) {
      return shape;
    }
    // Rewriting flattens booleans and joins repeated terms, which decides how scores round.
    shape = new Shape(scores);
    return holdsOnlyWords(query) && shape.read(searcher.rewrite(query)) ? shape : null;
  }

  private static boolean holdsOnlyWords(Query query) {
    if (query instanceof BooleanQuery bool) {
      for (BooleanClause clause : bool) {
        if (!holdsOnlyWords(clause.query())) {
          return false;
        }
      }
      return true;
    }
    if (query instanceof BoostQuery boosted) {
      return holdsOnlyWords(boosted.getQuery());
    }
    return query instanceof ConstantScoreQuery constant
        ? holdsOnlyWords(constant.getQuery())
        : query instanceof TermQuery || query instanceof PhraseQuery;
  }

  private boolean read(Query query) {
    Query inner = bare(query, scores);
    if (inner.getClass() != BooleanQuery.class) {
      return add(query, Occur.MUST, 1);
    }
    BooleanQuery bool = (BooleanQuery) inner;
    int required = 0;
    int optional = 0;
    for (BooleanClause clause : bool) {
      required += clause.isRequired() ? 1 : 0;
      optional += clause.occur() == Occur.SHOULD ? 1 : 0;
    }
    int least = bool.getMinimumNumberShouldMatch();
    needsOptional = required == 0 || least == 1;
    // Rewriting makes the one optional clause that must match a required one.
    if (least > 1 || (needsOptional && optional <= least)) {
      return false;
    }
    for (BooleanClause clause : bool) {
      boolean idle = !scores && !needsOptional && clause.occur() == Occur.SHOULD;
      if (!idle && !add(clause.query(), clause.occur(), boost(query))) {
        return false;
      }
    }
    return true;
  }

  private boolean add(Query query, Occur occur, float outerBoost) {
    boolean scored = scores && (occur == Occur.MUST || occur == Occur.SHOULD);
    Query inner = bare(query, scored);
    float boost = boost(query) * outerBoost;
    Part part = null;
    if (inner.getClass() == TermQuery.class) {
      TermQuery term = (TermQuery) inner;
      if (term.getTermStates() == null) {
        part = new Part(inner, occur, boost, new Term[] {term.getTerm()}, null);
      }
    } else if (inner.getClass() == PhraseQuery.class) {
      PhraseQuery phrase = (PhraseQuery) inner;
      if (phrase.getSlop() == 0 && phrase.getTerms().length > 1 && ascend(phrase.getPositions())) {
        part = new Part(inner, occur, boost, phrase.getTerms(), phrase.getPositions());
      }
    }
    if (part == null || (scored && !(boost > 0 && boost < Float.MAX_VALUE / (1 << 16)))) {
      return false;
    }
    parts.add(part);
    terms += part.terms().length;
    return terms <= MAX_TERMS;
  }

  private static boolean ascend(int[] positions) {
    for (int i = 1; i < positions.length; i++) {
      if (positions[i] <= positions[i - 1]) {
        return false;
      }
    }
    return true;
  }

  private static float boost(Query query) {
    return query instanceof BoostQuery boosted ? boosted.getBoost() : 1;
  }

  /** Without its boost, and without a constant score too if scores are not wanted. */
  private static Query bare(Query query, boolean scored) {
    Query inner = query instanceof BoostQuery boosted ? boosted.getQuery() : query;
    return !scored && inner instanceof ConstantScoreQuery constant ? constant.getQuery() : inner;
  }

  private boolean repeats() {
    for (int i = 1; scores && i < parts.size(); i++) {
      for (int j = 0; j < i; j++) {
        if (parts.get(i).query().equals(parts.get(j).query())) {
          return true;
        }
      }
    }
    return false;
  }
}
