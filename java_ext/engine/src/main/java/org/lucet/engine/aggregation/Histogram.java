package org.lucet.engine.aggregation;

import java.io.IOException;
import org.lucet.engine.wire.Node;

/** A bucket for each interval of numbers or of time. */
final class Histogram {
  private static final int ROOM_FOR_GAPS = 32;

  private Histogram() {}

  /**
   * Takes {@code ["histogram", source, rounding, least count, order, extended bounds, hard bounds,
   * children]}. Bounds are {@code [min or null, max or null]}.
   */
  static Object[] answer(Node plan, Documents documents, Aggregations request) throws IOException {
    Rounding rounding = Rounding.of(plan.node(2), plan.node(1));
    NumberVocabulary keys =
        NumberVocabulary.rounded(plan.node(1), plan.node(2), rounding, documents);
    Groups groups = Groups.of(keys, documents, request);
    Number min = (Number) plan.node(6).get(0);
    Number max = (Number) plan.node(6).get(1);
    Buckets own = new Buckets(groups, key -> key, documents.owners, groups.size());
    for (int owner = 0, group = 0; owner < documents.owners; owner++) {
      for (int end = groups.start(owner + 1); group < end; group++) {
        long key = keys.key(groups.rank(group));
        if (rounding.isWithin(key, min, max)) {
          own.add(group, key);
        }
      }
      own.endOwner();
    }
    if (plan.longValue(3) <= 1) {
      request.buckets.require(own.size());
    }
    Object[] answer = Buckets.newAnswer();
    SharedBuckets.all(
        own,
        plan,
        Labels::compare,
        request,
        found ->
            series(found, plan, rounding, request.buckets)
                .answer(answer, plan, plan.node(4), Integer.MAX_VALUE, request));
    return answer;
  }

  /** The buckets with enough documents and, if none are enough, the empty ones between. */
  private static Buckets series(Buckets found, Node plan, Rounding rounding, Allowance allowance)
      throws IOException {
    long least = plan.longValue(3);
    Node extended = plan.node(5);
    Long from = extended.has(0) ? rounding.keyOf((Number) extended.get(0)) : null;
    Long to = extended.has(1) ? rounding.keyOf((Number) extended.get(1)) : null;
    Buckets series =
        new Buckets(found.groups, rounding::label, found.owners(), found.size() + ROOM_FOR_GAPS);
    for (int owner = 0, bucket = 0; owner < found.owners(); owner++) {
      boolean begun = from != null;
      long expected = begun ? from : 0;
      for (int end = found.start(owner + 1); bucket < end; bucket++) {
        long key = (Long) found.label(bucket);
        if (least == 0) {
          for (; begun && expected < key; expected = rounding.next(expected)) {
            addEmpty(series, expected, allowance);
          }
          expected = rounding.next(key);
          begun = true;
        }
        if (found.count(bucket) >= least) {
          series.add(found.group(bucket), key, found.count(bucket));
        }
      }
      if (least == 0 && begun && to != null) {
        for (; expected <= to; expected = rounding.next(expected)) {
          addEmpty(series, expected, allowance);
        }
      }
      series.endOwner();
    }
    return series;
  }

  private static void addEmpty(Buckets series, long key, Allowance allowance) {
    series.add(Groups.EMPTY, key);
    allowance.require(series.size());
  }
}
