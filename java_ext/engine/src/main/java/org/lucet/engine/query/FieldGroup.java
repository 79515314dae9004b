package org.lucet.engine.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermState;
import org.apache.lucene.index.TermStates;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.CombinedFieldQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.SynonymQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.IOSupplier;
import org.lucet.engine.wire.Node;

/**
 * Weighted fields that are searched as one. With a tie breaker, each term scores in its best field,
 * with document frequencies evened out between them; without, by BM25F over all of them.
 */
record FieldGroup(List<Node> fields, Float tieBreaker, Searcher searcher) {
  private record Weighted(Term term, float weight, TermStates states) {}

  /** Takes a query that was analysed for one of the fields. */
  Query of(Query query) throws IOException {
    if (isBlended() && Searcher.others(searcher) instanceof OtherShards others) {
      Set<Term> words = new HashSet<>();
      query.visit(QueryVisitor.termCollector(words));
      if (!others.hasStatisticsOf(inEachField(words))) {
        return MatchNoDocsQuery.INSTANCE;
      }
    }
    return spread(query);
  }

  private boolean isBlended() {
    return tieBreaker != null && searcher != null && searcher.ranked();
  }

  private List<Term> inEachField(Collection<Term> words) {
    return fields.stream()
        .flatMap(field -> words.stream().map(word -> new Term(field.string(0), word.bytes())))
        .toList();
  }

  private Query spread(Query query) throws IOException {
    return switch (query) {
      case TermQuery term -> terms(List.of(term.getTerm()));
      case SynonymQuery synonyms -> terms(synonyms.getTerms());
      case PhraseQuery phrase -> phrases(phrase);
      case BoostQuery boosted -> new BoostQuery(spread(boosted.getQuery()), boosted.getBoost());
      default -> clauses((BooleanQuery) query);
    };
  }

  private Query clauses(BooleanQuery query) throws IOException {
    BooleanQuery.Builder builder = new BooleanQuery.Builder();
    for (BooleanClause clause : query) {
      builder.add(spread(clause.query()), clause.occur());
    }
    return builder.setMinimumNumberShouldMatch(query.getMinimumNumberShouldMatch()).build();
  }

  private Query phrases(PhraseQuery phrase) {
    List<Query> each = new ArrayList<>();
    for (Node field : fields) {
      PhraseQuery.Builder builder = new PhraseQuery.Builder();
      for (int i = 0; i < phrase.getTerms().length; i++) {
        builder.add(
            new Term(field.string(0), phrase.getTerms()[i].bytes()), phrase.getPositions()[i]);
      }
      each.add(Queries.boosted(builder.build(), field.floatValue(1)));
    }
    return new DisjunctionMaxQuery(each, tieBreaker == null ? 1 : tieBreaker);
  }

  private Query terms(List<Term> synonyms) throws IOException {
    return tieBreaker == null ? combined(synonyms) : blended(synonyms);
  }

  private Query combined(List<Term> synonyms) {
    List<Query> each = new ArrayList<>();
    for (Term term : synonyms) {
      CombinedFieldQuery.Builder builder = new CombinedFieldQuery.Builder(term.bytes());
      fields.forEach(field -> builder.addField(field.string(0), field.floatValue(1)));
      each.add(builder.build());
    }
    return new DisjunctionMaxQuery(each, 0);
  }

  /**
   * Elasticsearch's blend, which Lucene's own BlendedTermQuery lacks a step of: every field counts
   * as the most frequent one, plus 1 for each higher frequency, so that the usual field wins a tie.
   */
  private Query blended(List<Term> synonyms) throws IOException {
    boolean scored = isBlended();
    IndexSearcher whole = scored ? searcher.statisticsOf(inEachField(synonyms)) : null;
    List<Weighted> terms = new ArrayList<>();
    TreeSet<Integer> frequencies = new TreeSet<>();
    long fewestTokens = Long.MAX_VALUE;
    for (Node field : fields) {
      for (Term synonym : synonyms) {
        Term term = new Term(field.string(0), synonym.bytes());
        TermStates states = scored ? TermStates.build(whole, term, true) : null;
        terms.add(new Weighted(term, field.floatValue(1), states));
        if (scored && states.docFreq() > 0) {
          frequencies.add(states.docFreq());
          long tokens = whole.collectionStatistics(term.field()).sumTotalTermFreq();
          fewestTokens = Math.min(fewestTokens, tokens);
        }
      }
    }
    List<Query> each = new ArrayList<>();
    for (Weighted term : terms) {
      Query query = new TermQuery(term.term);
      if (scored && term.states.docFreq() > 0) {
        long evened = frequencies.last() + frequencies.tailSet(term.states.docFreq(), false).size();
        long docCount = whole.collectionStatistics(term.term.field()).docCount();
        query =
            withFrequency(term, (int) Math.min(evened, Math.min(docCount, fewestTokens)), whole);
      }
      each.add(Queries.boosted(query, term.weight));
    }
    return new DisjunctionMaxQuery(each, tieBreaker);
  }

  private static Query withFrequency(Weighted term, int docFreq, IndexSearcher whole)
      throws IOException {
    TermStates states = new TermStates(whole.getTopReaderContext());
    for (LeafReaderContext leaf : whole.getLeafContexts()) {
      IOSupplier<TermState> lookup = term.states.get(leaf);
      TermState state = lookup == null ? null : lookup.get();
      if (state != null) {
        states.register(state, leaf.ord);
      }
    }
    states.accumulateStatistics(docFreq, Math.max(docFreq, term.states.totalTermFreq()));
    return new BlendedTerm(term.term, states);
  }
}
