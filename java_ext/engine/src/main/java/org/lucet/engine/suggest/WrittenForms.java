package org.lucet.engine.suggest;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.analysis.Tokens;
import org.lucet.engine.highlight.SourceValues;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.search.PerDocument;
import org.lucet.engine.wire.Node;
import org.lucet.search.TopScores.Hit;

/**
 * Recovers the words behind a stem by analysing documents that have it. They are the first by id,
 * so the answer depends on neither segments nor hidden documents.
 */
final class WrittenForms {
  private static final int SAMPLE_DOCS = 32;
  private static final int THOROUGH_DOCS = 512;

  /** Long documents end a sample early, at this many characters for each that it could hold. */
  private static final int CHARACTERS_PER_DOC = 1024;

  /** A token's offsets take in the markup that a char filter removed beside it. */
  private static final Pattern MARKUP = Pattern.compile("<[^<>]*>");

  /** One document's words for a term, and the length of its text. */
  private record Sample(BytesRef id, long characters, Collection<String> words) {}

  private final Analyzer analyzer;
  private final PerDocument<List<String>> texts;
  private final Searcher searcher;

  WrittenForms(Analyzer analyzer, Node place, Searcher searcher) {
    this.analyzer = analyzer;
    this.texts = SourceValues.texts(place);
    this.searcher = searcher;
  }

  /** Each word, in lower case, with its share of the term's {@code docs}. */
  Map<String, Integer> of(Term term, int docs, boolean thorough) throws IOException {
    int size = thorough ? THOROUGH_DOCS : SAMPLE_DOCS;
    List<Sample> samples = new ArrayList<>();
    long characters = 0;
    for (Hit hit : searcher.best(new ConstantScoreQuery(new TermQuery(term)), size)) {
      if (isEnough(characters, size)) {
        break;
      }
      samples.add(sample(hit, term));
      characters += samples.getLast().characters;
    }
    if (searcher.shards().several()) {
      samples = firstOfAllShards(samples, size);
    }
    Map<String, Integer> counts = new HashMap<>();
    samples.forEach(sample -> sample.words.forEach(word -> counts.merge(word, 1, Integer::sum)));
    for (Map.Entry<String, Integer> word : counts.entrySet()) {
      word.setValue((int) ((long) docs * word.getValue() / samples.size()));
    }
    return counts;
  }

  private static boolean isEnough(long characters, int size) {
    return characters > (long) size * CHARACTERS_PER_DOC;
  }

  private Sample sample(Hit hit, Term term) throws IOException {
    Set<String> words = new HashSet<>();
    long characters = 0;
    for (Object value : (List<?>) texts.readAll(searcher, new ScoreDoc[] {hit})[0]) {
      if (value instanceof String text) {
        characters += text.length();
        collect(text, term.text(), words);
      }
    }
    return new Sample(hit.key, characters, words);
  }

  private List<Sample> firstOfAllShards(List<Sample> own, int size) throws IOException {
    List<Sample> all = new ArrayList<>();
    List<?> rows = own.stream().map(each -> List.of(each.id, each.characters, each.words)).toList();
    for (Node state : searcher.shards().gather("written forms", rows)) {
      for (Node row : state.nodes(0)) {
        all.add(new Sample(row.term(0), row.longValue(1), row.strings(2)));
      }
    }
    all.sort(Comparator.comparing(Sample::id));
    int taken = 0;
    for (long characters = 0; taken < Math.min(size, all.size()) && !isEnough(characters, size); ) {
      characters += all.get(taken++).characters;
    }
    return all.subList(0, taken);
  }

  private void collect(String text, String term, Set<String> words) throws IOException {
    Tokens.forEach(
        analyzer,
        text,
        token -> {
          searcher.deadline().check();
          if (token.term().equals(term) && token.start() < token.end()) {
            String written = text.substring(token.start(), token.end());
            words.add(MARKUP.matcher(written).replaceAll("").toLowerCase(Locale.ROOT));
          }
        });
  }
}
