package org.lucet.engine.aggregation;

import com.datadoghq.sketch.ddsketch.DDSketch;
import com.datadoghq.sketch.ddsketch.mapping.CubicallyInterpolatedMapping;
import com.datadoghq.sketch.ddsketch.mapping.IndexMapping;
import com.datadoghq.sketch.ddsketch.store.Bin;
import com.datadoghq.sketch.ddsketch.store.PaginatedStore;
import com.datadoghq.sketch.ddsketch.store.Store;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.HdrHistogram.DoubleHistogram;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.wire.Node;

/**
 * Gathers each owner's values: all of them up to a limit, and past it in a DDSketch, whose bins,
 * unlike a t-digest's, do not depend on the order of the documents.
 */
final class Distributions implements Exchange.Partial {
  private final Statistics extent;
  private final double[][] exact;
  private final int[] filled;
  private final DDSketch[] sketches;
  private final IndexMapping bins;

  private Distributions(Node plan, Statistics extent, Documents documents) throws IOException {
    this.extent = extent;
    exact = new double[documents.owners][];
    filled = new int[documents.owners];
    sketches = new DDSketch[documents.owners];
    bins = new CubicallyInterpolatedMapping(plan.doubleValue(5));
    for (int owner = 0; owner < exact.length; owner++) {
      if (extent.counts[owner] <= plan.integer(4)) {
        exact[owner] = new double[(int) extent.counts[owner]];
      } else {
        sketches[owner] = new DDSketch(bins, PaginatedStore::new);
      }
    }
    Column.numbers(plan.node(1)).read(documents, this::add);
  }

  /**
   * Takes {@code ["distribution", source, question, points, the most values kept exactly, relative
   * accuracy past that, HdrHistogram's digits or null]} and returns a column for each point.
   */
  static Object[] answer(Node plan, Documents documents, Exchange exchange) throws IOException {
    Statistics extent = new Statistics(Column.numbers(plan.node(1)), documents, false);
    double[][] columns = new double[plan.node(3).size()][documents.owners];
    exchange.total(
        extent,
        () -> {
          Distributions all = new Distributions(plan, extent, documents);
          exchange.totalLast(all, () -> all.fill(columns, plan, documents.searcher.deadline()));
        });
    return columns;
  }

  private void fill(double[][] columns, Node plan, Deadline deadline) {
    Node points = plan.node(3);
    for (int owner = 0; owner < exact.length; owner++) {
      deadline.check();
      Distribution values = extent.counts[owner] == 0 ? null : of(owner);
      DoubleHistogram hdr = values != null && plan.has(6) ? values.hdr(plan.integer(6)) : null;
      for (int i = 0; i < columns.length; i++) {
        columns[i][owner] =
            values == null ? Double.NaN : ask(plan.string(2), points.doubleValue(i), values, hdr);
      }
    }
  }

  private static double ask(
      String question, double point, Distribution values, DoubleHistogram hdr) {
    return switch (question) {
      case "percentiles" ->
          hdr == null ? values.quantile(point / 100) : hdr.getValueAtPercentile(point);
      case "ranks" ->
          hdr == null
              ? 100 * values.rank(point)
              : point < 0 ? 0 : hdr.getPercentileAtOrBelowValue(point);
      default -> values.distancesFrom(values.quantile(0.5)).quantile(0.5);
    };
  }

  private void add(Batch batch, Values values) {
    for (int i = 0; i < values.size; i++) {
      int owner = batch.owners[values.rows[i]];
      if (exact[owner] != null) {
        exact[owner][filled[owner]++] = values.number(i);
      } else {
        double most = bins.maxIndexableValue();
        sketches[owner].accept(Math.clamp(values.number(i) - origin(owner), -most, most));
      }
    }
  }

  /** For each owner, its values or {@code [the bins below zero, those above]}. */
  @Override
  public Object[] state() {
    Object[] state = new Object[exact.length];
    for (int owner = 0; owner < state.length; owner++) {
      state[owner] =
          exact[owner] != null
              ? Arrays.copyOf(exact[owner], filled[owner])
              : stores(owner).stream().map(Distributions::indexesAndCounts).toArray();
    }
    return state;
  }

  @Override
  public void add(Node state) {
    for (int owner = 0; owner < exact.length; owner++) {
      Node other = state.node(owner);
      for (int i = 0; i < other.size(); i++) {
        if (exact[owner] != null) {
          exact[owner][filled[owner]++] = other.doubleValue(i);
        } else {
          add(stores(owner).get(i), other.node(i));
        }
      }
    }
  }

  private List<Store> stores(int owner) {
    return List.of(
        sketches[owner].getNegativeValueStore(), sketches[owner].getPositiveValueStore());
  }

  private static long[] indexesAndCounts(Store store) {
    return store
        .getStream()
        .flatMapToLong(bin -> LongStream.of(bin.getIndex(), count(bin)))
        .toArray();
  }

  private static void add(Store store, Node indexesAndCounts) {
    for (int i = 0; i < indexesAndCounts.size(); i += 2) {
      store.add(indexesAndCounts.integer(i), indexesAndCounts.doubleValue(i + 1));
    }
  }

  /** The sketch's error is relative, so values far from zero, like dates, are moved next to it. */
  private double origin(int owner) {
    return Math.clamp(0.0, extent.minima[owner], extent.maxima[owner]);
  }

  private Distribution of(int owner) {
    double min = extent.minima[owner];
    double max = extent.maxima[owner];
    Distribution values = new Distribution(min, max);
    if (exact[owner] != null) {
      Arrays.sort(exact[owner]);
      for (double value : exact[owner]) {
        values.add(value, 1);
      }
      return values;
    }
    Store below = sketches[owner].getNegativeValueStore();
    Store above = sketches[owner].getPositiveValueStore();
    double origin = origin(owner);
    below
        .getDescendingIterator()
        .forEachRemaining(bin -> values.add(origin - bins.value(bin.getIndex()), count(bin)));
    values.add(
        origin, extent.counts[owner] - (long) (below.getTotalCount() + above.getTotalCount()));
    above
        .getAscendingIterator()
        .forEachRemaining(bin -> values.add(origin + bins.value(bin.getIndex()), count(bin)));
    return values;
  }

  private static long count(Bin bin) {
    return (long) bin.getCount();
  }
}
