package org.lucet.engine.query;

import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.similarities.ClassicSimilarity;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.analysis.Analyzers;
import org.lucet.engine.wire.Node;

/**
 * Searches for the terms of some texts with the highest tf-idf. Lucene's MoreLikeThis takes one
 * analyzer, cannot choose a word's field, and breaks ties in hash order.
 */
final class Similar {
  private static final ClassicSimilarity TF_IDF = new ClassicSimilarity();
  private static final Comparator<Candidate> BEST_FIRST =
      Comparator.comparing(Candidate::score).reversed().thenComparing(Candidate::term);

  private record Candidate(Term term, int docFreq, float score) {}

  private final Searcher searcher;
  private final int maxTerms;
  private final int minTermFreq;
  private final int minDocFreq;
  private final int maxDocFreq;
  private final int minLength;
  private final int maxLength;
  private final Set<String> stopWords;
  private final float boost;

  private Similar(Node settings, Searcher searcher) {
    this.searcher = searcher;
    maxTerms = settings.integer(0);
    minTermFreq = settings.integer(1);
    minDocFreq = Math.max(1, settings.integer(2));
    maxDocFreq = settings.integer(3);
    minLength = settings.integer(4);
    maxLength = settings.integer(5);
    stopWords = new HashSet<>(settings.strings(6));
    boost = settings.floatValue(7);
  }

  /**
   * {@code ["similar", choices, settings, minimum should match]}. Each choice picks its own best
   * terms from a list of {@code [field, analyzer, texts, texts whose terms are left out]}.
   */
  static Query build(Node plan, Searcher searcher) throws IOException {
    Similar similar = new Similar(plan.node(2), searcher);
    BooleanQuery.Builder query = new BooleanQuery.Builder();
    for (Node choice : plan.nodes(1)) {
      List<Candidate> best = similar.choose(choice);
      for (Candidate each : best) {
        float weight = similar.boost == 0 ? 1 : similar.boost * each.score / best.getLast().score;
        query.add(Queries.boosted(new TermQuery(each.term), weight), Occur.SHOULD);
      }
    }
    return ShouldMatch.applied(query.build(), plan.node(3));
  }

  /** A word goes to the field in which most documents have it. */
  private List<Candidate> choose(Node sources) throws IOException {
    Map<Term, Integer> frequent = new LinkedHashMap<>();
    for (int i = 0; i < sources.size(); i++) {
      Node source = sources.node(i);
      Map<String, Integer> words = count(source, 2);
      words.keySet().removeAll(count(source, 3).keySet());
      for (Map.Entry<String, Integer> word : words.entrySet()) {
        if (word.getValue() >= minTermFreq) {
          frequent.putIfAbsent(new Term(source.string(0), word.getKey()), word.getValue());
        }
      }
    }
    IndexReader reader = searcher.statisticsOf(frequent.keySet()).getIndexReader();
    Map<BytesRef, Candidate> candidates = new HashMap<>();
    for (Map.Entry<Term, Integer> word : frequent.entrySet()) {
      searcher.deadline().check();
      int docFreq = reader.docFreq(word.getKey());
      float score = word.getValue() * TF_IDF.idf(docFreq, reader.numDocs());
      candidates.merge(
          word.getKey().bytes(),
          new Candidate(word.getKey(), docFreq, score),
          (first, second) -> second.docFreq > first.docFreq ? second : first);
    }
    return candidates.values().stream()
        .filter(each -> each.docFreq >= minDocFreq && each.docFreq <= maxDocFreq)
        .sorted(BEST_FIRST)
        .limit(maxTerms)
        .toList();
  }

  private Map<String, Integer> count(Node source, int texts) throws IOException {
    Analyzer analyzer = Analyzers.get(source.node(1));
    Map<String, Integer> counts = new HashMap<>();
    for (String text : source.strings(texts)) {
      searcher.deadline().check();
      try (TokenStream tokens = analyzer.tokenStream(source.string(0), text)) {
        CharTermAttribute token = tokens.addAttribute(CharTermAttribute.class);
        for (tokens.reset(); tokens.incrementToken(); ) {
          String word = token.toString();
          if (word.length() >= minLength
              && word.length() <= maxLength
              && !stopWords.contains(word)) {
            counts.merge(word, 1, Integer::sum);
          }
        }
        tokens.end();
      }
    }
    return counts;
  }
}
