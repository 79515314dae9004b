package org.lucet.engine.query;

import java.io.IOException;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.FuzzyQuery;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.MultiTermQuery.RewriteMethod;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.RegexpQuery;
import org.apache.lucene.search.WildcardQuery;
import org.apache.lucene.util.automaton.Operations;
import org.apache.lucene.util.automaton.RegExp;
import org.apache.lucene.util.automaton.TooComplexToDeterminizeException;
import org.lucet.engine.analysis.Analyzers;
import org.lucet.engine.wire.Node;

/**
 * Queries that expand to many terms. Each node starts {@code [kind, field, pattern, the analyzer
 * that normalises it or null]}.
 */
final class Patterns {
  private static final int MAX_FUZZY_CHARACTERS = 255;
  private static final Pattern LITERAL_RUN = Pattern.compile("\\\\.|([^\\\\?*]+)", Pattern.DOTALL);

  private Patterns() {}

  /** Continues {@code [..., rewrite, path]}, or {@code [..., edits]} if fuzzy. */
  static Query build(Node plan, Searcher searcher) throws IOException {
    if (searcher != null) {
      searcher.deadline().check();
    }
    Term term = new Term(plan.string(1), normalised(plan));
    if (plan.kind().equals("fuzzy")) {
      return fuzzy(term, plan.node(4), searcher);
    }
    return expanding(rewrite(plan.node(4)), searcher, rewrite -> automaton(plan, term, rewrite));
  }

  /** A method that chooses or weighs terms has to see those of every shard. */
  private static Query expanding(
      RewriteMethod method, Searcher searcher, Function<RewriteMethod, MultiTermQuery> make)
      throws IOException {
    OtherShards others = Searcher.others(searcher);
    if (others == null || method == MultiTermQuery.CONSTANT_SCORE_BLENDED_REWRITE) {
      return make.apply(method);
    }
    MultiTermQuery pattern = make.apply(others.across(method));
    others.expand(pattern);
    return pattern;
  }

  private static MultiTermQuery automaton(Node plan, Term term, RewriteMethod rewrite) {
    try {
      return switch (plan.kind()) {
        case "prefix" -> new PrefixQuery(term, rewrite);
        case "wildcard" ->
            new WildcardQuery(term, Operations.DEFAULT_DETERMINIZE_WORK_LIMIT, rewrite);
        default -> regexp(plan, term, rewrite);
      };
    } catch (TooComplexToDeterminizeException e) {
      throw Queries.refusal(
          plan.string(5),
          "the pattern is over the limit of %,d on determinized states",
          e.getDeterminizeWorkLimit());
    } catch (IllegalArgumentException e) {
      throw Queries.refusal(plan.string(5), "%s", e.getMessage());
    }
  }

  /** Escapes keep their case, as {@code \W} is not {@code \w}. */
  private static String normalised(Node plan) {
    String field = plan.string(1);
    String pattern = plan.string(2);
    if (!plan.has(3)) {
      return pattern;
    }
    Analyzer analyzer = Analyzers.get(plan.node(3));
    if (plan.kind().equals("prefix") || plan.kind().equals("fuzzy")) {
      return analyzer.normalize(field, pattern).utf8ToString();
    }
    return LITERAL_RUN
        .matcher(pattern)
        .replaceAll(run ->
            Matcher.quoteReplacement(
                run.group(1) == null
                    ? run.group()
                    : analyzer.normalize(field, run.group()).utf8ToString()));
  }

  /** Continues {@code [..., syntax flags, whether to ignore case, the limit on work]}. */
  private static MultiTermQuery regexp(Node plan, Term term, RewriteMethod rewrite) {
    int syntax = plan.integer(6);
    RegexpCost.check(new RegExp(term.text(), syntax), plan.bool(7));
    int matching = plan.bool(7) ? RegExp.CASE_INSENSITIVE | RegExp.CASE_INSENSITIVE_RANGE : 0;
    return new RegexpQuery(
        term, syntax, matching, RegexpQuery.DEFAULT_PROVIDER, plan.integer(8), rewrite);
  }

  /**
   * Takes {@code [the length from which a term may have one edit, and two, prefix length, whether a
   * swap is one edit, rewrite, path]}.
   */
  static Query fuzzy(Term term, Node edits, Searcher searcher) throws IOException {
    String text = term.text();
    int length = text.codePointCount(0, text.length());
    if (length > MAX_FUZZY_CHARACTERS) {
      throw Queries.refusal(
          edits.string(5),
          "%,d is over the limit of %d on the characters of a fuzzy term",
          length,
          MAX_FUZZY_CHARACTERS);
    }
    int distance = length >= edits.integer(1) ? 2 : length >= edits.integer(0) ? 1 : 0;
    RewriteMethod rewrite = rewrite(edits.node(4));
    if (rewrite == MultiTermQuery.SCORING_BOOLEAN_REWRITE) {
      // That one fails on the negative weight of a term shorter than its edits.
      rewrite = new MultiTermQuery.TopTermsScoringBooleanQueryRewrite(Integer.MAX_VALUE);
    }
    int most = FuzzyQuery.defaultMaxExpansions;
    return expanding(
        rewrite,
        searcher,
        method -> new FuzzyQuery(term, distance, edits.integer(2), most, edits.bool(3), method));
  }

  /** Takes {@code [method]} or {@code [method, how many terms]}. */
  private static RewriteMethod rewrite(Node method) {
    return switch (method.kind()) {
      case "constant_score" -> MultiTermQuery.CONSTANT_SCORE_BLENDED_REWRITE;
      case "scoring_boolean" -> MultiTermQuery.SCORING_BOOLEAN_REWRITE;
      case "top_terms" -> new MultiTermQuery.TopTermsScoringBooleanQueryRewrite(method.integer(1));
      case "top_terms_boost" ->
          new MultiTermQuery.TopTermsBoostOnlyBooleanQueryRewrite(method.integer(1));
      default -> new BlendedTerm.Rewrite(method.integer(1));
    };
  }
}
