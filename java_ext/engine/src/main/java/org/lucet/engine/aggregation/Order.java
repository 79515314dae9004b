package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import org.apache.lucene.util.IOConsumer;
import org.lucet.engine.wire.Node;

/**
 * Compares buckets by criteria, which are {@code ["key" or "count", descending]} or {@code
 * ["value", descending, aggregation, the way to a column of its answer]}, and then by key.
 */
final class Order {
  private static final IntBinaryOperator BY_KEY = Integer::compare;

  private Order() {}

  /** Gives {@code next} the comparator once its values are known, or null without criteria. */
  static void resolve(
      Node criteria, Buckets buckets, Aggregations request, IOConsumer<IntBinaryOperator> next)
      throws IOException {
    if (criteria == null || criteria.size() == 0) {
      next.accept(null);
      return;
    }
    Object[] answers = new Object[criteria.size()];
    request.exchange.whenWhole(
        () -> {
          Documents members = null;
          for (int i = 0; i < answers.length; i++) {
            if (criteria.node(i).kind().equals("value")) {
              members = members != null ? members : buckets.members();
              answers[i] = request.answer(criteria.node(i).node(2), members);
            }
          }
        },
        () -> {
          IntBinaryOperator comparator = BY_KEY;
          for (int i = answers.length - 1; i >= 0; i--) {
            comparator = by(criteria.node(i), buckets, answers[i], comparator);
          }
          next.accept(comparator);
        });
  }

  /** For one criterion that needs no value. */
  static IntBinaryOperator by(Node criterion, Buckets buckets) {
    return by(criterion, buckets, null, BY_KEY);
  }

  private static IntBinaryOperator by(
      Node criterion, Buckets buckets, Object answer, IntBinaryOperator tie) {
    int sign = criterion.bool(1) ? -1 : 1;
    if (criterion.kind().equals("key")) {
      return (a, b) -> sign * Integer.compare(a, b);
    }
    if (criterion.kind().equals("count")) {
      return (a, b) -> {
        int byCount = Long.compare(buckets.count(a), buckets.count(b));
        return byCount != 0 ? sign * byCount : tie.applyAsInt(a, b);
      };
    }
    double[] values = column(answer, criterion.node(3));
    // Double.compare puts NaN, a bucket without a value, last in both directions.
    return (a, b) -> {
      int byValue = Double.compare(sign * values[a], sign * values[b]);
      return byValue != 0 ? byValue : tie.applyAsInt(a, b);
    };
  }

  private static double[] column(Object answer, Node way) {
    for (int i = 0; i < way.size(); i++) {
      answer = ((Object[]) answer)[way.integer(i)];
    }
    return answer instanceof long[] counts
        ? Arrays.stream(counts).asDoubleStream().toArray()
        : (double[]) answer;
  }
}
