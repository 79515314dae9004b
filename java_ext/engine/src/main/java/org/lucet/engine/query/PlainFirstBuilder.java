package org.lucet.engine.query;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionLengthAttribute;
import org.apache.lucene.analysis.tokenattributes.TermToBytesRefAttribute;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostAttribute;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.QueryBuilder;

/**
 * Reads a text once if its tokens simply follow each other. Lucene's builder first copies the state
 * of every token, in case they form a graph, and that costs as much as a quick search.
 */
final class PlainFirstBuilder extends QueryBuilder {
  private record Token(Term term, int position) {}

  PlainFirstBuilder(Analyzer analyzer) {
    super(analyzer);
  }

  @Override
  protected Query createFieldQuery(
      Analyzer analyzer, Occur occur, String field, String text, boolean quoted, int slop) {
    List<Token> tokens = plainTokens(analyzer, field, text);
    if (tokens == null) {
      return super.createFieldQuery(analyzer, occur, field, text, quoted, slop);
    }
    if (tokens.size() < 2) {
      return tokens.isEmpty() ? null : new TermQuery(tokens.getFirst().term());
    }
    if (quoted) {
      PhraseQuery.Builder phrase = new PhraseQuery.Builder().setSlop(slop);
      for (Token token : tokens) {
        phrase.add(token.term(), token.position());
      }
      return phrase.build();
    }
    BooleanQuery.Builder terms = new BooleanQuery.Builder();
    for (Token token : tokens) {
      terms.add(new TermQuery(token.term()), occur);
    }
    return terms.build();
  }

  /** Null if a token is stacked on another, spans several or has a boost. */
  private static List<Token> plainTokens(Analyzer analyzer, String field, String text) {
    try (TokenStream stream = analyzer.tokenStream(field, text)) {
      TermToBytesRefAttribute term = stream.getAttribute(TermToBytesRefAttribute.class);
      PositionIncrementAttribute step = stream.addAttribute(PositionIncrementAttribute.class);
      PositionLengthAttribute span = stream.addAttribute(PositionLengthAttribute.class);
      BoostAttribute boost = stream.getAttribute(BoostAttribute.class);
      List<Token> tokens = new ArrayList<>();
      boolean plain = term != null;
      int position = -1;
      for (stream.reset(); stream.incrementToken(); ) {
        plain &= step.getPositionIncrement() > 0 && span.getPositionLength() == 1;
        plain &= boost == null || boost.getBoost() == 1;
        position += step.getPositionIncrement();
        if (plain) {
          tokens.add(new Token(new Term(field, term.getBytesRef()), position));
        }
      }
      stream.end();
      return plain ? tokens : null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
