package org.lucet.engine.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.MultiPhraseQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.SynonymQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.wire.Node;

/**
 * Turns a phrase's last word into the terms that start with it: the first {@code limit} of the
 * whole view in sorted order, so that the choice does not depend on segments.
 */
record PhrasePrefix(Searcher searcher, int slop, int limit) {
  /** Takes whatever Lucene's QueryBuilder makes of a phrase. */
  Query of(Query phrase) throws IOException {
    return switch (phrase) {
      case TermQuery term -> build(new Term[][] {{term.getTerm()}}, new int[1]);
      case SynonymQuery terms ->
          build(new Term[][] {terms.getTerms().toArray(Term[]::new)}, new int[1]);
      case PhraseQuery plain ->
          build(
              Arrays.stream(plain.getTerms()).map(term -> new Term[] {term}).toArray(Term[][]::new),
              plain.getPositions());
      case MultiPhraseQuery multi -> build(multi.getTermArrays(), multi.getPositions());
      case BoostQuery boosted -> new BoostQuery(of(boosted.getQuery()), boosted.getBoost());
      default -> {
        BooleanQuery.Builder paths = new BooleanQuery.Builder();
        for (BooleanClause path : (BooleanQuery) phrase) {
          paths.add(of(path.query()), path.occur());
        }
        yield paths.build();
      }
    };
  }

  private Query build(Term[][] words, int[] positions) throws IOException {
    int last = words.length - 1;
    TreeSet<Term> completions = new TreeSet<>();
    for (Term prefix : words[last]) {
      completions.addAll(completions(prefix));
    }
    if (Searcher.others(searcher) instanceof OtherShards others) {
      addThoseOfOtherShards(words[last], completions, others);
    }
    if (completions.isEmpty()) {
      return MatchNoDocsQuery.INSTANCE;
    }
    MultiPhraseQuery.Builder builder = new MultiPhraseQuery.Builder().setSlop(slop);
    for (int i = 0; i < last; i++) {
      builder.add(words[i], positions[i]);
    }
    builder.add(completions.stream().limit(limit).toArray(Term[]::new), positions[last]);
    return builder.build();
  }

  private void addThoseOfOtherShards(Term[] prefixes, TreeSet<Term> completions, OtherShards others)
      throws IOException {
    Object[] own = {completions.stream().limit(limit).map(Term::bytes).toList()};
    List<Node> states =
        others.completions.get(
            List.of(List.of(prefixes), limit),
            answer -> searcher.shards().post("completions", own, answer::accept));
    if (states == null) {
      completions.clear(); // A stand-in, too, must be the same on every shard.
    } else {
      states.forEach(state ->
          state.terms(0).forEach(term -> completions.add(new Term(prefixes[0].field(), term))));
    }
  }

  private List<Term> completions(Term prefix) throws IOException {
    searcher.deadline().check();
    List<Term> found = new ArrayList<>();
    Terms terms = MultiTerms.getTerms(searcher.getIndexReader(), prefix.field());
    TermsEnum matching =
        terms == null ? TermsEnum.EMPTY : new PrefixQuery(prefix).getTermsEnum(terms);
    BytesRef term;
    while (found.size() < limit && (term = matching.next()) != null) {
      found.add(new Term(prefix.field(), term));
    }
    return found;
  }
}
