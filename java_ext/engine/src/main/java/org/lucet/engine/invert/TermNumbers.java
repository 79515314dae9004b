package org.lucet.engine.invert;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.TermToBytesRefAttribute;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefHash;

/**
 * Analyses one document's text into numbers. A term's number takes the next position, and a
 * negative number skips that many. One thread uses it.
 */
final class TermNumbers {
  /** Longer ASCII text is split a piece at a time, to stay in the processor's cache. */
  private static final int PIECE_BYTES = 1 << 13;

  private final Analyzer analyzer;
  private final boolean keepsWords;
  private final BytesRefHash terms = new BytesRefHash();
  private final AsciiWords words = new AsciiWords();
  private final WordCache cache = new WordCache();
  private final BytesRef word = new BytesRef();
  private int[] cached = {};
  private int[] numbers = {};
  private int size;
  private int tokens;

  TermNumbers(Analyzer analyzer) {
    this.analyzer = analyzer;
    keepsWords =
        analyzer instanceof StandardAnalyzer standard && standard.getStopwordSet().isEmpty();
  }

  /**
   * Whether the analyzer takes the standard tokenizer's words one by one, in lower case, and makes
   * at most one term of each.
   */
  static boolean supports(Analyzer analyzer) {
    return analyzer instanceof StandardAnalyzer || analyzer instanceof EnglishAnalyzer;
  }

  /** Replaces the last document's numbers. {@code gap} positions lie between two values. */
  void analyse(String[] values, int gap) throws IOException {
    size = tokens = 0;
    for (int i = 0; i < values.length; i++) {
      skip(i == 0 ? 0 : gap);
      analyse(values[i].getBytes(UTF_8));
    }
    if (values.length > 1) {
      checkPositions();
    }
  }

  /** No word holds a space, so the stretches between spaces can be analysed in different ways. */
  private void analyse(byte[] text) throws IOException {
    for (int from = 0, to; from < text.length; from = to) {
      to = nextSpace(text, from + PIECE_BYTES);
      int other = firstNonAscii(text, from, to);
      if (other == to) {
        addAscii(text, from, to);
        continue;
      }
      int start = other;
      while (start > from && text[start] != ' ') {
        start--;
      }
      addAscii(text, from, start);
      to = nextSpace(text, other);
      for (int end; firstNonAscii(text, to, end = nextSpace(text, to + 1)) < end; ) {
        to = end;
      }
      addAnalysed(text, start, to);
    }
  }

  private static int nextSpace(byte[] text, int from) {
    int i = Math.min(from, text.length);
    while (i < text.length && text[i] != ' ') {
      i++;
    }
    return i;
  }

  private static int firstNonAscii(byte[] text, int from, int to) {
    int i = from;
    while (i < to && text[i] >= 0) {
      i++;
    }
    return i;
  }

  private void addAscii(byte[] text, int from, int to) throws IOException {
    int sizeBefore = size;
    int tokensBefore = tokens;
    int count = words.split(text, from, to);
    byte[] lowered = words.lowered();
    int[] known = cached = ArrayUtil.growNoCopy(cached, count);
    for (int i = 0; i < count; i++) {
      known[i] = cache.get(lowered, words.start(i), words.length(i));
    }
    numbers = ArrayUtil.grow(numbers, size + count);
    for (int i = 0; i < count; i++) {
      if (known[i] != WordCache.ABSENT) {
        numbers[size++] = known[i];
        tokens += ~known[i] >>> 31; // A stop word only skips.
      } else if (words.length(i) <= AsciiWords.LONGEST) {
        addUnknown(lowered, words.start(i), words.length(i));
      } else {
        size = sizeBefore;
        tokens = tokensBefore;
        addAnalysed(text, from, to);
        return;
      }
    }
  }

  private void addUnknown(byte[] lowered, int start, int length) throws IOException {
    int before = size;
    if (keepsWords && lowered[start] != '_') {
      word.bytes = lowered;
      word.offset = start;
      word.length = length;
      addTerm(word);
    } else {
      addAnalysed(lowered, start, start + length);
    }
    // Underscores alone give no number, and are too rare to remember.
    if (size == before + 1) {
      cache.put(lowered, start, length, numbers[before]);
    }
  }

  private void addAnalysed(byte[] text, int from, int to) throws IOException {
    try (TokenStream stream = analyzer.tokenStream("", new String(text, from, to - from, UTF_8))) {
      var term = stream.getAttribute(TermToBytesRefAttribute.class);
      var step = stream.getAttribute(PositionIncrementAttribute.class);
      stream.reset();
      while (stream.incrementToken()) {
        skip(step.getPositionIncrement() - 1);
        addTerm(term.getBytesRef());
      }
      stream.end();
      skip(step.getPositionIncrement());
    }
  }

  private void addTerm(BytesRef term) {
    int number = terms.add(term);
    append(number < 0 ? ~number : number);
    tokens++;
  }

  private void skip(int positions) {
    if (positions > 0) {
      append(-positions);
    }
  }

  private void append(int number) {
    numbers = ArrayUtil.grow(numbers, size + 1);
    numbers[size++] = number;
  }

  private void checkPositions() {
    long position = -1;
    for (int i = 0; i < size; i++) {
      position += Math.max(1, -numbers[i]);
      if (numbers[i] >= 0 && position > IndexWriter.MAX_POSITION) {
        throw new IllegalArgumentException(
            "a text field's words and the gaps between its values are limited to %,d positions"
                .formatted(IndexWriter.MAX_POSITION));
      }
    }
  }

  /** The first {@link #size} of these are the document's. */
  int[] numbers() {
    return numbers;
  }

  int size() {
    return size;
  }

  /** How many of the numbers are terms. */
  int tokens() {
    return tokens;
  }

  /** Every document's terms, by number. */
  BytesRefHash terms() {
    return terms;
  }

  long bytes() {
    return terms.ramBytesUsed() + cache.bytes() + (long) numbers.length * Integer.BYTES;
  }
}
