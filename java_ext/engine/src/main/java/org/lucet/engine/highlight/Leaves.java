package org.lucet.engine.highlight;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.lucene.index.Term;
import org.apache.lucene.queries.spans.SpanQuery;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.MultiPhraseQuery;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.automaton.ByteRunAutomaton;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.wire.Node;

/**
 * The terms, phrases and patterns that queries look for, by field. Each can be judged on one text
 * alone, which the whole query cannot. Negated clauses are left out.
 */
final class Leaves extends QueryVisitor {
  private final Map<String, Set<Query>> byField = new LinkedHashMap<>();
  private final Searcher searcher;

  Leaves(List<Node> plans, Searcher searcher) throws IOException {
    this.searcher = searcher;
    for (Node plan : plans) {
      searcher.build(plan).visit(this);
    }
  }

  /** The union of one field's leaves, or of all for null. Null if there are none. */
  Query union(String field) {
    BooleanQuery.Builder union = new BooleanQuery.Builder();
    byField.forEach((name, leaves) -> {
      if (field == null || field.equals(name)) {
        leaves.forEach(leaf -> union.add(leaf, Occur.SHOULD));
      }
    });
    BooleanQuery query = union.build();
    return query.clauses().isEmpty() ? null : query;
  }

  private void add(String field, Query leaf) {
    byField.computeIfAbsent(field, name -> new LinkedHashSet<>()).add(leaf);
  }

  @Override
  public QueryVisitor getSubVisitor(Occur occur, Query parent) {
    if (parent instanceof SpanQuery span) {
      add(span.getField(), span);
      return EMPTY_VISITOR;
    }
    return super.getSubVisitor(occur, parent);
  }

  @Override
  public void consumeTerms(Query query, Term... terms) {
    boolean positional = query instanceof PhraseQuery || query instanceof MultiPhraseQuery;
    for (Term term : terms) {
      add(term.field(), positional ? query : new TermQuery(term));
    }
  }

  @Override
  public void consumeTermsMatching(Query query, String field, Supplier<ByteRunAutomaton> terms) {
    if (query instanceof MultiTermQuery) {
      add(field, query);
    } else {
      visitLeaf(query);
    }
  }

  @Override
  public void visitLeaf(Query query) {
    try {
      Query inside = query.rewrite(searcher);
      if (inside != query) {
        inside.visit(this);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
