package org.lucet.engine.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleToIntFunction;
import java.util.function.IntToDoubleFunction;
import org.apache.lucene.document.LatLonDocValuesField;
import org.apache.lucene.document.LatLonPoint;
import org.apache.lucene.document.LongField;
import org.apache.lucene.geo.GeoEncodingUtils;
import org.apache.lucene.index.Term;
import org.apache.lucene.queries.function.FunctionScoreQuery;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.FieldExistsQuery;
import org.apache.lucene.search.IndexOrDocValuesQuery;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermInSetQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermRangeQuery;
import org.lucet.engine.control.Failure;
import org.lucet.engine.foreign.Handles;
import org.lucet.engine.shard.ThroughSearcher;
import org.lucet.engine.wire.Node;

/** Turns a plan node into a Lucene query. */
public final class Queries {
  private static final Occur[] BOOL_LISTS = {
    Occur.MUST, Occur.SHOULD, Occur.FILTER, Occur.MUST_NOT
  };

  private Queries() {}

  /** Builds a view's filter, which Python has checked to pick no top documents. */
  public static Query filter(Node plan) throws IOException {
    return build(plan, null);
  }

  static Query build(Node plan, Searcher searcher) throws IOException {
    return switch (plan.kind()) {
      case "all" -> MatchAllDocsQuery.INSTANCE;
      case "none" -> MatchNoDocsQuery.INSTANCE;
      case "top_level" -> new Nesting.Level(null).query();
      case "exists" -> new FieldExistsQuery(plan.string(1));
      case "term" -> new TermQuery(new Term(plan.string(1), plan.term(2)));
      case "terms" -> new TermInSetQuery(plan.string(1), plan.terms(2));
      case "term_range" ->
          new TermRangeQuery(
              plan.string(1), plan.term(2), plan.term(3), plan.bool(4), plan.bool(5));
      case "long_range" ->
          LongField.newRangeQuery(plan.string(1), plan.longValue(2), plan.longValue(3));
      case "long_set" -> LongField.newSetQuery(plan.string(1), longs(plan.node(2)));
      case "geo_distance" -> withinDistance(plan);
      case "geo_box" -> withinBox(plan);
      case "match", "phrase", "as_one_field" -> TextQueries.build(plan, searcher);
      case "prefix", "wildcard", "regexp", "fuzzy" -> Patterns.build(plan, searcher);
      case "syntax" -> Syntax.build(plan, searcher);
      case "similar" -> Similar.build(plan, searcher);
      case "level" -> new Nesting.Level(plan.string(1)).query();
      case "nested" -> Nesting.parents(plan, searcher);
      case "below" -> Nesting.below(build(plan.node(1), searcher));
      case "scored_by" -> scoredBy(plan, searcher);
      case "boosting" ->
          FunctionScoreQuery.boostByQuery(
              scored(plan.node(1), searcher),
              new ConstantScoreQuery(child(plan.node(2), searcher)),
              plan.floatValue(3));
      case "lucene" -> (Query) Handles.get(plan.node(1).longValue(0));
      case "bool" -> bool(plan, searcher);
      case "dis_max" -> new DisjunctionMaxQuery(all(plan.nodes(1), searcher), plan.floatValue(2));
      case "constant" -> new ConstantScoreQuery(build(plan.node(1), searcher));
      case "boost" -> new BoostQuery(build(plan.node(1), searcher), plan.floatValue(2));
      case "min_score" -> minScore(plan, searcher);
      case "ranked" -> searcher.rankedOrConstant(build(plan.node(1), searcher));
      case "knn" -> Picks.nearest(plan, searcher);
      case "rescore_top_n" -> Picks.rescoreTopN(plan, searcher);
      case "pinned" -> searcher.pin(plan, Picks::given);
      case "fusion" -> searcher.pin(plan, Picks::fuse);
      case "relative" -> Picks.relative(plan, searcher);
      default -> throw new IllegalStateException("unknown plan node " + plan.kind());
    };
  }

  /** Builds the child of a query that the searcher cannot look into when it rewrites. */
  static Query child(Node plan, Searcher searcher) throws IOException {
    Query query = build(plan, searcher);
    return searcher == null ? query : Searcher.unfolded(query);
  }

  /** As {@link #child}, for a function score. */
  private static Query scored(Node plan, Searcher searcher) throws IOException {
    Query query = child(plan, searcher);
    return Searcher.others(searcher) == null ? query : new ThroughSearcher(query);
  }

  /** {@code ["bool", must, should, filter, must_not, minimum should match or null]} */
  private static Query bool(Node plan, Searcher searcher) throws IOException {
    BooleanQuery.Builder builder = new BooleanQuery.Builder();
    for (int i = 0; i < BOOL_LISTS.length; i++) {
      for (Node clause : plan.nodes(i + 1)) {
        builder.add(build(clause, searcher), BOOL_LISTS[i]);
      }
    }
    int optional = plan.node(2).size();
    return builder.setMinimumNumberShouldMatch(ShouldMatch.of(plan.node(5), optional)).build();
  }

  /** {@code ["min_score", query, minimum]} */
  private static Query minScore(Node plan, Searcher searcher) throws IOException {
    Query query = child(plan.node(1), searcher);
    if (Searcher.others(searcher) instanceof OtherShards others) {
      others.matchesByScore(query);
    }
    return new MinScoreQuery(query, plan.floatValue(2));
  }

  /** {@code ["scored_by", query, values]} */
  private static Query scoredBy(Node plan, Searcher searcher) throws IOException {
    Node values = plan.node(2);
    return new FunctionScoreQuery(
        scored(plan.node(1), searcher),
        values.kind().equals("functions")
            ? Functions.of(values, searcher)
            : ScoreSources.build(values));
  }

  /** {@code ["geo_distance", field, latitude, longitude, metres]} */
  private static Query withinDistance(Node plan) {
    String field = plan.string(1);
    double latitude = plan.doubleValue(2);
    double longitude = plan.doubleValue(3);
    double metres = plan.doubleValue(4);
    return new IndexOrDocValuesQuery(
        LatLonPoint.newDistanceQuery(field, latitude, longitude, metres),
        LatLonDocValuesField.newSlowDistanceQuery(field, latitude, longitude, metres));
  }

  /** {@code ["geo_box", field, south, north, west, east]} */
  private static Query withinBox(Node plan) {
    String field = plan.string(1);
    double south =
        onGrid(
            plan.doubleValue(2),
            GeoEncodingUtils::encodeLatitude,
            GeoEncodingUtils::decodeLatitude);
    double north = plan.doubleValue(3);
    double west =
        onGrid(
            plan.doubleValue(4),
            GeoEncodingUtils::encodeLongitude,
            GeoEncodingUtils::decodeLongitude);
    double east = plan.doubleValue(5);
    return new IndexOrDocValuesQuery(
        LatLonPoint.newBoxQuery(field, south, north, west, east),
        LatLonDocValuesField.newSlowBoxQuery(field, south, north, west, east));
  }

  /** Points are stored rounded down, so a lower edge must be too, or it loses the points on it. */
  private static double onGrid(
      double degrees, DoubleToIntFunction encode, IntToDoubleFunction decode) {
    return decode.applyAsDouble(encode.applyAsInt(degrees));
  }

  static Query boosted(Query query, float boost) {
    return boost == 1 ? query : new BoostQuery(query, boost);
  }

  /** An error in the request at {@code path}. */
  static Failure refusal(String path, String format, Object... values) {
    return new Failure(
        Failure.Kind.QUERY, path + ": " + String.format(Locale.ROOT, format, values));
  }

  private static List<Query> all(List<Node> plans, Searcher searcher) throws IOException {
    List<Query> queries = new ArrayList<>(plans.size());
    for (Node plan : plans) {
      queries.add(build(plan, searcher));
    }
    return queries;
  }

  private static long[] longs(Node values) {
    long[] longs = new long[values.size()];
    for (int i = 0; i < longs.length; i++) {
      longs[i] = values.longValue(i);
    }
    return longs;
  }
}
