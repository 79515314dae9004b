package org.lucet.engine.search;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.lucet.engine.highlight.Highlights;
import org.lucet.engine.highlight.SourceValues;
import org.lucet.engine.query.Nesting;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.wire.Node;

/** Turns a plan node into something to report about each hit. */
final class HitColumns {
  private HitColumns() {}

  static PerDocument<?> build(Node plan, Query query, Ranking ranking, Searcher searcher)
      throws IOException {
    return switch (plan.kind()) {
      case "source" -> Stored.SOURCE;
      case "floats" -> Stored.floats(plan.string(1));
      case "bytes" -> Stored.bytes(plan.string(1));
      case "matrix" -> Stored.binary(plan.string(1));
      case "doc" -> leaf -> doc -> searcher.shards().docNumber(leaf.docBase + doc);
      case "score" -> scores(searcher.build(plan.node(1)), searcher);
      case "explanation" -> explanations(ranking, searcher);
      case "group_key" -> Collapsing.keys(plan.node(1));
      case "group" -> Collapsing.members(plan, query, searcher);
      case "children" -> children(plan, searcher);
      case "nested_source" -> ofPart(plan, part -> BytesRef.deepCopyOf(part.object()));
      case "nested_offsets" -> ofPart(plan, SourceValues.Part::offsets);
      case "highlight" -> Highlights.column(plan, searcher);
      default -> throw new IllegalStateException("unknown hit column " + plan.kind());
    };
  }

  private static PerDocument<Float> scores(Query query, Searcher searcher) throws IOException {
    searcher.shareStatistics();
    return Scores.of(query, searcher);
  }

  private static PerDocument<Object> explanations(Ranking ranking, Searcher searcher)
      throws IOException {
    searcher.shareStatistics();
    return leaf -> doc -> tree(ranking.explain(leaf.docBase + doc));
  }

  /** {@code ["children", query, their level, the hits' level, listing]} */
  private static PerDocument<Object> children(Node plan, Searcher searcher) throws IOException {
    Query children = searcher.rewrite(searcher.build(plan.node(1)));
    if (searcher.shards().several()) {
      prepare(plan.node(4), searcher);
      searcher.shareStatistics();
    }
    return leaf ->
        doc -> {
          searcher.deadline().check();
          Query own =
              Nesting.childrenOf(
                  searcher, children, plan.string(2), plan.string(3), leaf.docBase + doc);
          return Listing.own(plan.node(4), own, searcher, true);
        };
  }

  /** Builds the queries of a listing that each shard will run for its own hits, out of step. */
  private static void prepare(Node listing, Searcher searcher) throws IOException {
    for (Node column : listing.nodes(3)) {
      if (column.kind().equals("group")) {
        prepare(column.node(2), searcher);
      } else {
        build(column, null, null, searcher);
      }
    }
  }

  /** {@code [kind, the nested paths down to the hits]} */
  private static PerDocument<Object> ofPart(Node plan, Function<SourceValues.Part, Object> wanted) {
    return leaf -> {
      var parts = SourceValues.parts(plan.strings(1)).open(leaf);
      return doc -> wanted.apply(parts.read(doc));
    };
  }

  private static List<Object> tree(Explanation explanation) {
    return List.of(
        explanation.getValue(),
        explanation.getDescription(),
        Arrays.stream(explanation.getDetails()).map(HitColumns::tree).toList());
  }
}
