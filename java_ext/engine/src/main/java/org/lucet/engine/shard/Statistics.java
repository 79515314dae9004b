package org.lucet.engine.shard;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermStates;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.CombinedFieldQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MultiPhraseQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.SynonymQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.Similarity;
import org.apache.lucene.search.similarities.Similarity.SimScorer;
import org.lucet.engine.wire.Node;
import org.lucet.view.ViewSearcher;

/**
 * The statistics of one search's terms over all shards. Terms are first wanted, and then posted, so
 * that many share a round.
 *
 * <p>Overriding a searcher's statistics is not enough: Lucene never asks about a term that its own
 * reader lacks, and such a term still weighs on its synonyms.
 */
public final class Statistics {
  private final ViewSearcher local;
  private final Shards shards;
  private final Dictionary dictionary = new Dictionary();
  private final IndexSearcher whole = new IndexSearcher(dictionary);
  private final Set<Term> terms = new HashSet<>();
  private final Set<String> fields = new HashSet<>();

  // Sorted, as a term's hash differs from one JVM to the next.
  private SortedSet<Term> newTerms = new TreeSet<>();
  private SortedSet<String> newFields = new TreeSet<>();

  public Statistics(ViewSearcher local, Shards shards) throws IOException {
    this.local = local;
    this.shards = shards;
  }

  /** Whether this is a leaf that a similarity scores. */
  public static boolean weighs(Query query) {
    return query instanceof TermQuery
        || query instanceof SynonymQuery
        || query instanceof PhraseQuery
        || query instanceof MultiPhraseQuery
        || query instanceof CombinedFieldQuery;
  }

  /** Wants the terms that bear on a query's scores. */
  public void want(Query query) {
    want(scoredTerms(query));
  }

  public void want(Collection<Term> wanted) {
    for (Term term : wanted) {
      if (!terms.contains(term)) {
        newTerms.add(term);
        wantField(term.field());
      }
    }
  }

  public boolean has(Collection<Term> wanted) {
    return terms.containsAll(wanted);
  }

  void wantField(String field) {
    if (!fields.contains(field)) {
      newFields.add(field);
    }
  }

  private static List<Term> scoredTerms(Query query) {
    List<Term> found = new ArrayList<>();
    query.visit(
        new QueryVisitor() {
          @Override
          public void consumeTerms(Query leaf, Term... own) {
            if (weighs(leaf)) {
              found.addAll(List.of(own));
            }
          }

          @Override
          public QueryVisitor getSubVisitor(Occur occur, Query parent) {
            return occur == Occur.MUST || occur == Occur.SHOULD ? this : EMPTY_VISITOR;
          }
        });
    return found;
  }

  /** Whatever has been wanted is known after the next round. False if it all is already. */
  public boolean post() throws IOException {
    if (newTerms.isEmpty() && newFields.isEmpty()) {
      return false;
    }
    List<Term> postedTerms = List.copyOf(newTerms);
    List<String> postedFields = List.copyOf(newFields);
    terms.addAll(newTerms);
    fields.addAll(newFields);
    newTerms = new TreeSet<>();
    newFields = new TreeSet<>();
    ViewSearcher plain = new ViewSearcher(local.getIndexReader());
    List<Object> ofFields = new ArrayList<>();
    for (String field : postedFields) {
      CollectionStatistics own = plain.collectionStatistics(field);
      ofFields.add(
          own == null
              ? List.of(0, 0, 0)
              : List.of(own.docCount(), own.sumTotalTermFreq(), own.sumDocFreq()));
    }
    shards.post(
        "statistics of " + postedFields + " and terms " + postedTerms.toString().hashCode(),
        new Object[] {local.getIndexReader().numDocs(), counts(postedTerms), ofFields},
        states -> {
          dictionary.setNumDocs(Shards.total(states));
          for (Node state : states) {
            add(state.nodes(1), postedTerms, dictionary);
            for (int i = 0; i < postedFields.size(); i++) {
              Node own = state.node(2).node(i);
              dictionary.add(
                  postedFields.get(i), own.integer(0), own.longValue(1), own.longValue(2));
            }
          }
        });
    return true;
  }

  /** This shard's {@code [documents, occurrences]} of each term. */
  List<Object> counts(List<Term> counted) throws IOException {
    List<Object> counts = new ArrayList<>();
    for (Term term : counted) {
      local.getTimeout().shouldExit();
      TermStates own = TermStates.build(local, term, true);
      counts.add(List.of(own.docFreq(), own.totalTermFreq()));
    }
    return counts;
  }

  static void add(List<Node> counts, List<Term> counted, Dictionary to) {
    for (int i = 0; i < counted.size(); i++) {
      to.add(counted.get(i), counts.get(i).integer(0), counts.get(i).longValue(1));
    }
  }

  /** A searcher that finds no document, but has the statistics gathered so far. */
  public IndexSearcher whole() {
    return whole;
  }

  /** Null if no shard has the field. */
  public CollectionStatistics of(String field) throws IOException {
    return whole.collectionStatistics(field);
  }

  /** Null for a term that was not wanted, such as one of a pattern's. */
  public TermStatistics of(Term term) throws IOException {
    int docs = dictionary.docFreq(term);
    return docs == 0 ? null : whole.termStatistics(term, docs, dictionary.totalTermFreq(term));
  }

  /** A similarity that scores one leaf as one index of all the shards would. */
  public Similarity similarityFor(Query leaf, float boost) throws IOException {
    SimScorer scorer = scorer(leaf, boost);
    return new Similarity() {
      @Override
      public SimScorer scorer(float unused, CollectionStatistics field, TermStatistics... own) {
        return scorer;
      }
    };
  }

  /** Null if no shard has the leaf's terms. */
  private SimScorer scorer(Query leaf, float boost) throws IOException {
    Similarity similarity = local.getSimilarity();
    if (leaf instanceof TermQuery term && term.getTermStates() instanceof TermStates given) {
      // Expanded or blended on a dictionary, whose counts it carries.
      return similarity.scorer(
          boost,
          whole.collectionStatistics(term.getTerm().field()),
          whole.termStatistics(term.getTerm(), given.docFreq(), given.totalTermFreq()));
    }
    if (!has(scoredTerms(leaf))) {
      throw new IllegalStateException("no statistics were gathered for " + leaf);
    }
    SimScorer[] made = new SimScorer[1];
    whole.setSimilarity(
        new Similarity() {
          @Override
          public SimScorer scorer(float weight, CollectionStatistics field, TermStatistics... all) {
            return made[0] = similarity.scorer(weight, field, all);
          }
        });
    leaf.createWeight(whole, ScoreMode.COMPLETE, boost);
    return made[0];
  }
}
