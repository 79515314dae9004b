package org.lucet.engine.query;

import java.io.IOException;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.QueryBuilder;
import org.lucet.engine.analysis.Analyzers;
import org.lucet.engine.wire.Node;

/**
 * Queries on analysed text. Each node starts {@code [kind, field, analyzer, text, whether a text
 * without terms matches everything]}.
 */
final class TextQueries {
  private static final int MAX_FUZZY_TERMS = 1_024;

  private TextQueries() {}

  static Query build(Node plan, Searcher searcher) throws IOException {
    Query query = orNull(plan, plan.string(3), searcher);
    if (query != null) {
      return query;
    }
    return plan.bool(4) ? MatchAllDocsQuery.INSTANCE : MatchNoDocsQuery.INSTANCE;
  }

  /** Null if the text has no terms. */
  static Query orNull(Node plan, String text, Searcher searcher) throws IOException {
    Analyzer analyzer = Analyzers.get(plan.node(2));
    return switch (plan.kind()) {
      case "match" -> match(plan, analyzer, text, searcher);
      case "phrase" -> phrase(plan, analyzer, text, searcher);
      default -> asOneField(plan, analyzer, text, searcher);
    };
  }

  /**
   * Continues {@code [..., whether all terms must match, minimum should match or null, extras]}.
   * Extras are null or {@code [whether synonyms of several words are phrases, edits or null,
   * whether the last term is a prefix]}.
   */
  private static Query match(Node plan, Analyzer analyzer, String text, Searcher searcher)
      throws IOException {
    String field = plan.string(1);
    Node extras = plan.node(7);
    QueryBuilder builder = new PlainFirstBuilder(analyzer);
    builder.setAutoGenerateMultiTermSynonymsPhraseQuery(extras == null || extras.bool(0));
    Query query = builder.createBooleanQuery(field, text, occur(plan));
    if (extras != null) {
      boolean lastIsPrefix = extras.bool(2) && endsInTerm(analyzer, field, text);
      query = expanded(query, extras.node(1), lastIsPrefix, searcher);
    }
    return ShouldMatch.applied(query, plan.node(6));
  }

  private static Occur occur(Node plan) {
    return plan.bool(5) ? Occur.MUST : Occur.SHOULD;
  }

  /** Makes plain terms fuzzy, and the last a prefix. Synonyms stay as they are. */
  private static Query expanded(Query query, Node edits, boolean lastIsPrefix, Searcher searcher)
      throws IOException {
    if (!(query instanceof BooleanQuery terms)) {
      return expandedTerm(query, edits, lastIsPrefix, searcher);
    }
    BooleanQuery.Builder builder = new BooleanQuery.Builder();
    List<BooleanClause> clauses = terms.clauses();
    if (edits != null && clauses.size() > MAX_FUZZY_TERMS) {
      throw Queries.refusal(
          edits.string(5), "over the limit of %,d on the terms of a fuzzy text", MAX_FUZZY_TERMS);
    }
    for (int i = 0; i < clauses.size(); i++) {
      boolean prefix = lastIsPrefix && i == clauses.size() - 1;
      builder.add(
          expandedTerm(clauses.get(i).query(), edits, prefix, searcher), clauses.get(i).occur());
    }
    return builder.build();
  }

  private static Query expandedTerm(Query query, Node edits, boolean prefix, Searcher searcher)
      throws IOException {
    if (!(query instanceof TermQuery plain)) {
      return query;
    }
    if (prefix) {
      return new PrefixQuery(plain.getTerm());
    }
    return edits == null ? query : Patterns.fuzzy(plain.getTerm(), edits, searcher);
  }

  /** A word that something follows, such as a space, is complete. */
  private static boolean endsInTerm(Analyzer analyzer, String field, String text)
      throws IOException {
    try (TokenStream tokens = analyzer.tokenStream(field, text)) {
      OffsetAttribute offset = tokens.addAttribute(OffsetAttribute.class);
      int end = -1;
      for (tokens.reset(); tokens.incrementToken(); ) {
        end = offset.endOffset();
      }
      tokens.end();
      return end == offset.endOffset();
    }
  }

  /** Continues {@code [..., slop, the most terms that the last may be a prefix of or null]}. */
  private static Query phrase(Node plan, Analyzer analyzer, String text, Searcher searcher)
      throws IOException {
    Query phrase =
        new PlainFirstBuilder(analyzer).createPhraseQuery(plan.string(1), text, plan.integer(5));
    return phrase == null || !plan.has(6)
        ? phrase
        : new PhrasePrefix(searcher, plan.integer(5), plan.integer(6)).of(phrase);
  }

  /**
   * Has {@code [[field, weight], ...]} for its field, and continues {@code [..., whether all terms
   * must match, minimum should match or null, whether synonyms of several words are phrases, the
   * tie breaker between fields or null to combine them]}.
   */
  private static Query asOneField(Node plan, Analyzer analyzer, String text, Searcher searcher)
      throws IOException {
    List<Node> fields = plan.nodes(1);
    QueryBuilder builder = new QueryBuilder(analyzer);
    builder.setAutoGenerateMultiTermSynonymsPhraseQuery(plan.bool(7));
    Query query = builder.createBooleanQuery(fields.getFirst().string(0), text, occur(plan));
    if (query == null) {
      return null;
    }
    Float tieBreaker = plan.has(8) ? plan.floatValue(8) : null;
    return new FieldGroup(fields, tieBreaker, searcher)
        .of(ShouldMatch.applied(query, plan.node(6)));
  }
}
