package org.lucet.engine.suggest;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.FuzzyQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.spell.LuceneLevenshteinDistance;
import org.apache.lucene.search.spell.StringDistance;
import org.lucet.engine.analysis.CodePoints;
import org.lucet.engine.analysis.Tokens.Token;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.suggest.Vocabulary.Counted;
import org.lucet.engine.wire.Node;

/** Finds the words of a text that no visible document has, and near words that some do have. */
public final class Spelling {
  private static final StringDistance DISTANCE = new LuceneLevenshteinDistance();
  private static final int SHORTEST_WORD = 3;
  private static final int SHORTEST_WITH_TWO_EDITS = 5;
  private static final int LONGEST_WORD = 64;

  /** How many candidates are weighed beyond those asked for. */
  private static final int SPARE = 5;

  /** A word that may have been meant, and a query for each term that it was found under. */
  private record Candidate(Counted word, int edits, Set<Query> terms) {
    static final Comparator<Candidate> BEST_FIRST =
        Comparator.comparingInt(Candidate::edits)
            .thenComparing(Candidate::word, Counted.BEST_FIRST);

    Candidate plus(Candidate other) {
      terms.addAll(other.terms);
      return new Candidate(new Counted(word.text(), word.docs() + other.word.docs()), edits, terms);
    }
  }

  private final List<Vocabulary> vocabularies;
  private final Searcher searcher;
  private final int wanted;

  private Spelling(Node operation, Searcher searcher) {
    this.vocabularies = Vocabulary.all(operation.nodes(1), searcher);
    this.searcher = searcher;
    this.wanted = operation.integer(3) + SPARE;
  }

  /**
   * Takes {@code ["suggest", vocabularies, text, size]}. Returns {@code [start, end, candidates]}
   * for each word that has some. Each is {@code [word, edits, its documents, those of them that
   * also have a word that stands beside it in the text]}.
   */
  public static List<Object> corrections(Node operation, Searcher searcher) throws IOException {
    return new Spelling(operation, searcher).corrections(operation.string(2));
  }

  private List<Object> corrections(String text) throws IOException {
    Vocabulary first = vocabularies.getFirst();
    List<Token> words = first.holdsWholeValues() ? first.tokens(text) : Words.of(text);
    List<String> asTyped =
        words.stream().map(word -> text.substring(word.start(), word.end())).toList();
    for (Vocabulary vocabulary : vocabularies) {
      vocabulary.prepare(asTyped);
    }
    CodePoints points = new CodePoints(text);
    List<Object> corrections = new ArrayList<>();
    for (int i = 0; i < words.size(); i++) {
      Token word = words.get(i);
      String typed = asTyped.get(i);
      if (!correctable(typed) || known(typed) || known(unspaced(text, word))) {
        continue;
      }
      Query beside = anyOf(neighbours(text, words, i));
      List<Object[]> rows = new ArrayList<>();
      for (Candidate each : candidates(typed)) {
        Query both =
            new BooleanQuery.Builder()
                .add(anyOf(each.terms()), Occur.FILTER)
                .add(beside, Occur.FILTER)
                .build();
        int docs = each.word().docs();
        Object[] row = {each.word().text(), each.edits(), docs, null};
        searcher
            .shards()
            .sumAtEnd("together", searcher.count(both), sum -> row[3] = Math.min(sum, docs));
        rows.add(row);
      }
      if (!rows.isEmpty()) {
        corrections.add(List.of(points.before(word.start()), points.before(word.end()), rows));
      }
    }
    return corrections;
  }

  private static boolean correctable(String word) {
    int length = length(word);
    return length >= SHORTEST_WORD
        && length <= LONGEST_WORD
        && word.codePoints().anyMatch(Character::isLetter);
  }

  /** The word and what clings to it, which some analyzers keep whole: "e-mail". */
  private static String unspaced(String text, Token word) {
    int end = text.indexOf(' ', word.end());
    return text.substring(text.lastIndexOf(' ', word.start()) + 1, end < 0 ? text.length() : end);
  }

  /** Whether some field has a term for each of its positions, or drops it as a stop word. */
  private boolean known(String word) throws IOException {
    for (Vocabulary vocabulary : vocabularies) {
      Map<Integer, Boolean> found = new HashMap<>();
      for (Token token : vocabulary.tokens(word)) {
        found.merge(token.position(), vocabulary.docs(token.term()) > 0, Boolean::logicalOr);
      }
      if (!found.containsValue(false)) {
        return true;
      }
    }
    return false;
  }

  private Set<Query> neighbours(String text, List<Token> words, int index) throws IOException {
    Set<Query> terms = new HashSet<>();
    for (int i = index - 1; i <= index + 1; i += 2) {
      if (i >= 0 && i < words.size()) {
        String word = text.substring(words.get(i).start(), words.get(i).end());
        for (Vocabulary vocabulary : vocabularies) {
          vocabulary.tokens(word).forEach(t -> terms.add(new TermQuery(vocabulary.term(t.term()))));
        }
      }
    }
    return terms;
  }

  private List<Candidate> candidates(String typed) throws IOException {
    int allowed = length(typed) < SHORTEST_WITH_TWO_EDITS ? 1 : 2;
    Map<String, Candidate> found = new HashMap<>();
    for (Vocabulary vocabulary : vocabularies) {
      Map<String, Candidate> own = new HashMap<>();
      for (Counted term : nearTerms(typed, allowed, vocabulary)) {
        for (Map.Entry<String, Integer> form : vocabulary.words(term, false).entrySet()) {
          String word = form.getKey();
          if (!vocabulary.termsAreWords() && edits(typed, word) > allowed) {
            word = Words.withoutArticle(word);
          }
          int edits = edits(typed, word);
          if (edits <= allowed && !word.equals(typed)) {
            Set<Query> terms = new HashSet<>(Set.of(new TermQuery(vocabulary.term(term.text()))));
            own.putIfAbsent(word, new Candidate(new Counted(word, form.getValue()), edits, terms));
          }
        }
      }
      own.forEach((word, candidate) -> found.merge(word, candidate, Candidate::plus));
    }
    return found.values().stream().sorted(Candidate.BEST_FIRST).limit(wanted).toList();
  }

  /** A slip in a word's ending keeps it from being stemmed, so possible stems are near it too. */
  private Set<Counted> nearTerms(String typed, int allowed, Vocabulary vocabulary)
      throws IOException {
    String normalized = vocabulary.normalized(typed);
    Set<String> spellings = new LinkedHashSet<>(List.of(normalized));
    vocabulary.tokens(typed).stream().limit(2).forEach(token -> spellings.add(token.term()));
    Set<Counted> near = new LinkedHashSet<>();
    for (String spelling : spellings) {
      var pattern = FuzzyQuery.getFuzzyAutomaton(spelling, allowed, 0, true);
      near.addAll(nearest(vocabulary.terms(pattern), spelling, wanted));
    }
    if (!vocabulary.termsAreWords()) {
      List<Counted> stems =
          vocabulary.terms(Vocabulary.anyOf(List.of(Vocabulary.stems(normalized))));
      near.addAll(nearest(stems, normalized, SPARE));
      stems.stream()
          .filter(stem -> normalized.startsWith(stem.text()))
          .sorted(Counted.BEST_FIRST)
          .forEach(near::add);
    }
    return near;
  }

  private static List<Counted> nearest(List<Counted> terms, String to, int count) {
    return terms.stream()
        .map(term -> new Candidate(term, edits(to, term.text()), Set.of()))
        .sorted(Candidate.BEST_FIRST)
        .limit(count)
        .map(Candidate::word)
        .toList();
  }

  /** Insertions, deletions, changes and swaps of two neighbours. Case is free. */
  private static int edits(String one, String other) {
    String a = one.toLowerCase(Locale.ROOT);
    String b = other.toLowerCase(Locale.ROOT);
    int shorter = Math.min(length(a), length(b));
    return shorter == 0
        ? Math.max(length(a), length(b))
        : Math.round((1 - DISTANCE.getDistance(a, b)) * shorter);
  }

  private static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  private static Query anyOf(Set<Query> queries) {
    BooleanQuery.Builder any = new BooleanQuery.Builder();
    queries.forEach(query -> any.add(query, Occur.SHOULD));
    return any.build();
  }
}
