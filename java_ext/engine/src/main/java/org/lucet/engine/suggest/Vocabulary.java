package org.lucet.engine.suggest;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.automaton.Automata;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.CompiledAutomaton;
import org.apache.lucene.util.automaton.Operations;
import org.lucet.engine.analysis.Analyzers;
import org.lucet.engine.analysis.Tokens;
import org.lucet.engine.analysis.Tokens.Token;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.wire.Node;
import org.lucet.view.ViewReader;

/** One field's terms in the visible documents, and the words behind them. For one request. */
final class Vocabulary {
  private static final int SHORTEST_STEM = 2;
  private static final int LONGEST_STEM = 32;

  /** A term or a word, and how many visible documents have it. */
  record Counted(String text, int docs) {
    static final Comparator<Counted> BEST_FIRST =
        Comparator.comparingInt(Counted::docs)
            .reversed()
            .thenComparing(Counted::text, String.CASE_INSENSITIVE_ORDER)
            .thenComparing(Counted::text);
  }

  private final String field;
  private final Analyzer analyzer;
  private final WrittenForms forms;
  private final Searcher searcher;
  private final Map<String, Integer> gathered = new HashMap<>();

  /** Takes {@code [field, analyzer or null for whole values, place in the source or null]}. */
  private Vocabulary(Node plan, Searcher searcher) {
    this.searcher = searcher;
    field = plan.string(0);
    analyzer = plan.has(1) ? Analyzers.get(plan.node(1)) : null;
    forms = plan.has(2) ? new WrittenForms(analyzer, plan.node(2), searcher) : null;
  }

  static List<Vocabulary> all(List<Node> plans, Searcher searcher) {
    return plans.stream().map(plan -> new Vocabulary(plan, searcher)).toList();
  }

  boolean holdsWholeValues() {
    return analyzer == null;
  }

  boolean termsAreWords() {
    return forms == null;
  }

  Term term(String text) {
    return new Term(field, text);
  }

  int docs(String term) throws IOException {
    searcher.deadline().check();
    if (!searcher.shards().several()) {
      return searcher.getIndexReader().docFreq(term(term));
    }
    if (!gathered.containsKey(term)) {
      gather(Map.of(term, searcher.getIndexReader().docFreq(term(term))));
    }
    return gathered.get(term);
  }

  /** Across shards, counts the terms of these texts in one round rather than one each. */
  void prepare(List<String> texts) throws IOException {
    if (searcher.shards().several()) {
      Map<String, Integer> own = new HashMap<>();
      for (String text : texts) {
        for (Token token : tokens(text)) {
          own.put(token.term(), searcher.getIndexReader().docFreq(term(token.term())));
        }
      }
      gather(own);
    }
  }

  /** Sums all shards' counts of terms, and remembers them. */
  private Map<String, Integer> gather(Map<String, Integer> own) throws IOException {
    Map<String, Integer> sums = new HashMap<>();
    for (Node state : searcher.shards().gather("terms of " + field, own.keySet(), own.values())) {
      for (int i = 0; i < state.node(0).size(); i++) {
        sums.merge(state.node(0).string(i), state.node(1).integer(i), Integer::sum);
      }
    }
    gathered.putAll(sums);
    return sums;
  }

  List<Token> tokens(String text) throws IOException {
    List<Token> tokens = new ArrayList<>();
    if (analyzer == null) {
      tokens.add(new Token(text, 0, 1, 0, text.length(), "word", 1));
    } else {
      Tokens.forEach(analyzer, text, tokens::add);
    }
    return tokens;
  }

  /** Part of a word, as a term would begin with it. */
  String normalized(String text) {
    return analyzer == null || text.isEmpty()
        ? text
        : analyzer.normalize(field, text).utf8ToString();
  }

  /** Without case and accents. */
  static String folded(String text) {
    char[] lower = text.toLowerCase(Locale.ROOT).toCharArray();
    char[] plain = new char[4 * lower.length];
    return new String(plain, 0, ASCIIFoldingFilter.foldToASCII(lower, 0, plain, 0, lower.length));
  }

  /** What a stemmer may have left of a word that begins so: a start, and any last letter. */
  static Automaton stems(String word) {
    int[] letters = word.codePoints().limit(LONGEST_STEM).toArray();
    List<Automaton> stems = new ArrayList<>(List.of(Automata.makeEmpty()));
    Automaton ending = Operations.optional(Automata.makeAnyChar());
    for (int length = SHORTEST_STEM; length < letters.length; length++) {
      stems.add(Operations.concatenate(List.of(Automata.makeString(letters, 0, length), ending)));
    }
    return Operations.union(stems);
  }

  static CompiledAutomaton anyOf(List<Automaton> patterns) {
    Automaton any =
        Operations.determinize(
            Operations.union(patterns), Operations.DEFAULT_DETERMINIZE_WORK_LIMIT);
    return new CompiledAutomaton(Operations.removeDeadStates(any), false, false);
  }

  List<Counted> terms(CompiledAutomaton pattern) throws IOException {
    List<Counted> found = new ArrayList<>();
    count(pattern, leaf -> leaf).forEach((term, docs) -> found.add(new Counted(term, docs)));
    return found;
  }

  /** Counts hidden documents too, which costs nothing. Only {@link Commonest} may rank by these. */
  Map<String, Integer> upperBounds(CompiledAutomaton pattern) throws IOException {
    // Across shards, each count that is put off would cost a round.
    return count(pattern, searcher.shards().several() ? leaf -> leaf : ViewReader::unwrap);
  }

  private Map<String, Integer> count(CompiledAutomaton pattern, UnaryOperator<LeafReader> reader)
      throws IOException {
    Map<String, Integer> docs = new HashMap<>();
    for (LeafReaderContext leaf : searcher.getLeafContexts()) {
      Terms terms = reader.apply(leaf.reader()).terms(field);
      TermsEnum matching = terms == null ? TermsEnum.EMPTY : pattern.getTermsEnum(terms);
      for (BytesRef term = matching.next(); term != null; term = matching.next()) {
        searcher.deadline().check();
        docs.merge(term.utf8ToString(), matching.docFreq(), Integer::sum);
      }
    }
    return searcher.shards().several() ? gather(docs) : docs;
  }

  /** The words that were indexed as {@code term}, each with its number of documents. */
  Map<String, Integer> words(Counted term, boolean thorough) throws IOException {
    return forms == null
        ? Map.of(term.text(), term.docs())
        : forms.of(term(term.text()), term.docs(), thorough);
  }
}
