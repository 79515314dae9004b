package org.lucet.view;

import java.io.IOException;
import java.util.List;
import java.util.function.IntSupplier;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.TermFrequencyAttribute;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.util.SmallFloat;

/**
 * Indexes text so that views can know its exact length without reading postings.
 *
 * <p>A norm rounds a length down, and leaves out tokens stacked on one position. What it loses, the
 * remainder, goes into a numeric doc values field. Tokens are counted as the writer consumes them,
 * so nothing is analysed twice. The writer's similarity must compute norms as Lucene's do by
 * default, with overlaps discounted.
 *
 * <p>Any number of threads may use this class, each with its own documents.
 */
public final class ExactLengths {
  /** How the names of remainder fields begin. The name of the text field follows. */
  public static final String FIELD_PREFIX = "lucet:length:";

  private ExactLengths() {}

  /**
   * Adds all of a document's values for one text field, followed by their remainder. Call it once
   * for each field of a document, and keep the fields in order. A type without norms or frequencies
   * needs no remainder, and gets none.
   *
   * @param document the fields to add to
   * @param name the field's name
   * @param type how to index the field
   * @param analyzer analyses the values. The writer's own supplies only the gaps between them
   * @param values the field's values; nothing is added if there are none
   */
  public static void addText(
      List<IndexableField> document,
      String name,
      FieldType type,
      Analyzer analyzer,
      String... values) {
    boolean counted = !type.omitNorms() && hasTokenFrequencies(type.indexOptions());
    Remainder remainder = counted && values.length > 0 ? new Remainder(name) : null;
    for (int i = 0; i < values.length; i++) {
      document.add(new Text(name, values[i], type, analyzer, remainder, i == 0));
    }
    if (remainder != null) {
      document.add(remainder);
    }
  }

  /**
   * The remainder alone, for a caller that counts a field's tokens itself and stacks none. Add it
   * after the field's values.
   *
   * @param name the text field's name
   * @param tokens how many tokens the field has. It is asked after the writer has consumed them
   * @return the field to add
   */
  public static IndexableField remainder(String name, IntSupplier tokens) {
    return new Field(remainderField(name), NumericDocValuesField.TYPE) {
      @Override
      public Number numericValue() {
        return lostByNorm(tokens.getAsInt(), 0);
      }
    };
  }

  private static long lostByNorm(int tokens, int stacked) {
    return tokens - SmallFloat.byte4ToInt(SmallFloat.intToByte4(tokens - stacked));
  }

  static String remainderField(String field) {
    return FIELD_PREFIX.concat(field);
  }

  static boolean hasTokenFrequencies(IndexOptions options) {
    return options != IndexOptions.DOCS_AND_CUSTOM_FREQS
        && options.subsumes(IndexOptions.DOCS_AND_FREQS);
  }

  /** Has its value by the time the writer asks, since the writer takes fields in order. */
  private static final class Remainder extends Field {
    private int tokens;
    private int stacked;

    Remainder(String field) {
      super(remainderField(field), NumericDocValuesField.TYPE);
    }

    @Override
    public Number numericValue() {
      return lostByNorm(tokens, stacked);
    }
  }

  private static final class Text extends Field {
    private final Analyzer analyzer;
    private final Remainder remainder;
    private final boolean first;

    Text(
        String name,
        String value,
        FieldType type,
        Analyzer analyzer,
        Remainder remainder,
        boolean first) {
      super(name, value, type);
      this.analyzer = analyzer;
      this.remainder = remainder;
      this.first = first;
    }

    @Override
    public TokenStream tokenStream(Analyzer writers, TokenStream reuse) {
      Counter counter = reuse instanceof Counter previous ? previous : null;
      TokenStream tokens = super.tokenStream(analyzer, counter == null ? reuse : counter.source());
      if (remainder == null) {
        return tokens;
      }
      if (first) {
        // The same document may be added again.
        remainder.tokens = 0;
        remainder.stacked = 0;
      }
      if (counter == null || counter.source() != tokens) {
        counter = new Counter(tokens);
      }
      counter.remainder = remainder;
      return counter;
    }
  }

  private static final class Counter extends TokenFilter {
    private final PositionIncrementAttribute step = addAttribute(PositionIncrementAttribute.class);
    private final TermFrequencyAttribute frequency = addAttribute(TermFrequencyAttribute.class);
    private Remainder remainder;

    Counter(TokenStream source) {
      super(source);
    }

    TokenStream source() {
      return input;
    }

    @Override
    public boolean incrementToken() throws IOException {
      if (!input.incrementToken()) {
        return false;
      }
      remainder.tokens += frequency.getTermFrequency();
      if (step.getPositionIncrement() == 0) {
        remainder.stacked++;
      }
      return true;
    }
  }
}
