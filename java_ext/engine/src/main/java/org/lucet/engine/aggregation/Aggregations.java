package org.lucet.engine.aggregation;

import java.io.IOException;
import org.apache.lucene.search.Query;
import org.lucet.engine.query.Searcher;
import org.lucet.engine.wire.Node;

/** The aggregations of one search: turns plan nodes into answers, within the request's limits. */
public final class Aggregations {
  /**
   * The answer of each aggregation, and the number of this shard's documents that they covered.
   * Over several shards, the answers are whole only on the first, once the read has ended.
   */
  public record Result(Object answers, int total) {}

  final Searcher searcher;
  final Exchange exchange;
  final Allowance buckets;
  final Allowance hits;
  final Allowance combinations;
  private final Node everything;
  private final Query scoring;

  private Aggregations(Node plan, Query scoring, Searcher searcher) {
    this.searcher = searcher;
    this.scoring = scoring;
    exchange = new Exchange(searcher.shards());
    everything = plan.node(1);
    buckets = new Allowance(plan.node(2));
    hits = new Allowance(plan.node(3));
    combinations = new Allowance(plan.node(4));
  }

  /**
   * Takes {@code [aggregations, a query for everything, then the allowances of buckets, hits and
   * combinations]}. Top hits take their scores from {@code scoring}.
   */
  public static Result run(Node plan, Query matched, Query scoring, Searcher searcher)
      throws IOException {
    Documents documents = Documents.matching(matched, searcher);
    if (plan.node(0).size() == 1 && readsOnce(plan.node(0).node(0))) {
      documents.expectOneReading();
    }
    Aggregations request = new Aggregations(plan, scoring, searcher);
    Object[] answers = request.each(plan.node(0), documents);
    request.exchange.finish();
    long total = documents.sizeIfRead();
    return new Result(answers, total < 0 ? searcher.count(matched) : (int) total);
  }

  private static boolean readsOnce(Node plan) {
    return switch (plan.kind()) {
      case "terms", "histogram" -> childrenOf(plan).size() == 0;
      case "statistics" -> !plan.has(3);
      case "value_count", "weighted_avg", "cardinality" -> true;
      default -> false;
    };
  }

  Object[] each(Node plans, Documents documents) throws IOException {
    Object[] answers = new Object[plans.size()];
    for (int i = 0; i < answers.length; i++) {
      answers[i] = answer(plans.node(i), documents);
    }
    return answers;
  }

  /** Over several shards, the answer is filled in as {@link Exchange} resumes its steps. */
  Object[] answer(Node plan, Documents documents) throws IOException {
    searcher.deadline().check();
    return switch (plan.kind()) {
      case "terms" -> Terms.single(plan, documents, this);
      case "multi_terms" -> Terms.combined(plan, documents, this);
      case "histogram" -> Histogram.answer(plan, documents, this);
      case "composite" -> Composite.answer(plan, documents, this);
      case "filters" -> fixed(plan, FixedBuckets.filters(plan, documents, this));
      case "ranges" -> fixed(plan, FixedBuckets.ranges(plan, documents, this));
      case "global" -> fixed(plan, everything());
      case "nested" -> fixed(plan, Blocks.down(documents, plan.string(1), plan.string(2)));
      case "reverse_nested" -> fixed(plan, Blocks.up(documents, plan.string(1)));
      case "top_hits" -> TopHits.answer(plan, documents, scoring, this);
      case "statistics" -> Statistics.answer(plan, documents, exchange);
      case "value_count" -> Statistics.valueCount(plan, documents, exchange);
      case "weighted_avg" -> Statistics.weightedAverage(plan, documents, exchange);
      case "cardinality" -> Cardinality.answer(plan, documents, exchange);
      case "distribution" -> Distributions.answer(plan, documents, exchange);
      default -> throw new IllegalStateException("unknown aggregation " + plan.kind());
    };
  }

  /** The top-level documents that the request's own restriction leaves. */
  Documents everything() throws IOException {
    return Documents.matching(searcher.build(everything), searcher);
  }

  /** Every bucket aggregation has its children last in its plan. */
  static Node childrenOf(Node plan) {
    return plan.node(plan.size() - 1);
  }

  /** {@code [counts, children]}, for buckets that the plan alone determines. */
  private Object[] fixed(Node plan, Documents members) throws IOException {
    long[] counts = members.counts();
    exchange.totalLast(new Exchange.Counts(counts));
    return new Object[] {counts, each(childrenOf(plan), members)};
  }
}
