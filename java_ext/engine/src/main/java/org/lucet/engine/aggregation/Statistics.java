package org.lucet.engine.aggregation;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.apache.lucene.util.IORunnable;
import org.lucet.engine.control.Failure;
import org.lucet.engine.wire.Node;

/** Counts, extremes, sums and what follows from them. NaN stands for a figure without a value. */
final class Statistics implements Exchange.Partial {
  final long[] counts;
  final double[] minima;
  final double[] maxima;
  private final Column.Source column;
  private final Documents documents;

  /** Null if only the counts and extremes are wanted. */
  private final Sums sums;

  private Sums squares;
  private Sums deviations;

  Statistics(Column.Source column, Documents documents, boolean summed) throws IOException {
    this.column = column;
    this.documents = documents;
    counts = new long[documents.owners];
    minima = new double[documents.owners];
    maxima = new double[documents.owners];
    sums = summed ? new Sums(documents.owners) : null;
    Arrays.fill(minima, Double.POSITIVE_INFINITY);
    Arrays.fill(maxima, Double.NEGATIVE_INFINITY);
    column.read(documents, this::add);
  }

  private void add(Batch batch, Values values) {
    if (counts.length == 1) {
      addToOnlyOwner(values.longs, values.size);
      return;
    }
    for (int i = 0; i < values.size; i++) {
      int owner = batch.owners[values.rows[i]];
      double value = values.number(i);
      counts[owner]++;
      if (sums != null) {
        sums.add(owner, value);
      }
      if (value < minima[owner]) {
        minima[owner] = value;
      }
      if (value > maxima[owner]) {
        maxima[owner] = value;
      }
    }
  }

  private void addToOnlyOwner(long[] bits, int size) {
    double min = minima[0];
    double max = maxima[0];
    for (int i = 0; i < size; i++) {
      double value = Double.longBitsToDouble(bits[i]);
      min = value < min ? value : min;
      max = value > max ? value : max;
    }
    minima[0] = min;
    maxima[0] = max;
    counts[0] += size;
    if (sums != null) {
      sums.addAll(0, bits, size);
    }
  }

  @Override
  public Object[] state() {
    return new Object[] {counts, minima, maxima, sums == null ? null : sums.state()};
  }

  @Override
  public void add(Node state) {
    for (int owner = 0; owner < counts.length; owner++) {
      counts[owner] += state.node(0).longValue(owner);
      minima[owner] = Math.min(minima[owner], state.node(1).doubleValue(owner));
      maxima[owner] = Math.max(maxima[owner], state.node(2).doubleValue(owner));
    }
    if (sums != null) {
      sums.add(state.node(3));
    }
  }

  /** Takes {@code ["statistics", source, names, sigma]} and returns a column for each name. */
  static Object[] answer(Node plan, Documents documents, Exchange exchange) throws IOException {
    List<String> names = plan.strings(2);
    boolean summed = names.contains("sum") || names.contains("avg");
    Statistics statistics = new Statistics(Column.numbers(plan.node(1)), documents, summed);
    double sigma = plan.has(3) ? plan.doubleValue(3) : 0;
    double[][] columns = new double[names.size()][documents.owners];
    IORunnable fill =
        () -> {
          for (int i = 0; i < columns.length; i++) {
            String name = names.get(i);
            Arrays.setAll(columns[i], owner -> statistics.figure(name, owner, sigma));
          }
        };
    if (plan.has(3)) {
      exchange.total(statistics, () -> statistics.measureSpread(exchange, fill));
    } else {
      exchange.totalLast(statistics, fill);
    }
    return columns;
  }

  /** A second pass, since a variance from the sum of squares is noise for dates and the like. */
  private void measureSpread(Exchange exchange, IORunnable next) throws IOException {
    squares = new Sums(counts.length);
    deviations = new Sums(counts.length);
    double[] means = new double[counts.length];
    Arrays.setAll(means, this::mean);
    column.read(
        documents,
        (batch, values) -> {
          for (int i = 0; i < values.size; i++) {
            int owner = batch.owners[values.rows[i]];
            double value = values.number(i);
            squares.add(owner, value * value);
            deviations.add(owner, (value - means[owner]) * (value - means[owner]));
          }
        });
    exchange.totalLast(squares);
    exchange.totalLast(deviations, next);
  }

  private double figure(String name, int owner, double sigma) {
    if (counts[owner] == 0) {
      return name.equals("count") || name.equals("sum") ? 0 : Double.NaN;
    }
    return switch (name) {
      case "count" -> counts[owner];
      case "min" -> minima[owner];
      case "max" -> maxima[owner];
      case "sum" -> sums.get(owner);
      case "avg" -> mean(owner);
      case "sum_of_squares" -> squares.get(owner);
      case "variance", "variance_population" -> variance(owner, 0);
      case "variance_sampling" -> variance(owner, 1);
      case "std_deviation", "std_deviation_population" -> Math.sqrt(variance(owner, 0));
      case "std_deviation_sampling" -> Math.sqrt(variance(owner, 1));
      case "std_upper", "std_upper_population" -> bound(owner, sigma, 0);
      case "std_lower", "std_lower_population" -> bound(owner, -sigma, 0);
      case "std_upper_sampling" -> bound(owner, sigma, 1);
      case "std_lower_sampling" -> bound(owner, -sigma, 1);
      default -> throw new IllegalStateException("unknown statistic " + name);
    };
  }

  private double mean(int owner) {
    return sums.get(owner) / counts[owner];
  }

  private double variance(int owner, int lostDegrees) {
    return deviations.get(owner) / (counts[owner] - lostDegrees);
  }

  private double bound(int owner, double sigma, int lostDegrees) {
    return mean(owner) + sigma * Math.sqrt(variance(owner, lostDegrees));
  }

  /** Takes {@code ["value_count", source]}. */
  static Object[] valueCount(Node plan, Documents documents, Exchange exchange) throws IOException {
    long[] counts = new long[documents.owners];
    Column.stored(plan.node(1), false)
        .read(
            documents,
            (batch, values) -> {
              for (int i = 0; i < values.size; i++) {
                counts[batch.owners[values.rows[i]]]++;
              }
            });
    exchange.totalLast(new Exchange.Counts(counts));
    return new Object[] {counts};
  }

  /** Takes {@code ["weighted_avg", values, weights, the error if a document has two weights]}. */
  static Object[] weightedAverage(Node plan, Documents documents, Exchange exchange)
      throws IOException {
    Column.Source valueColumn = Column.numbers(plan.node(1));
    Column.Source weightColumn = Column.numbers(plan.node(2));
    Sums products = new Sums(documents.owners);
    Sums totals = new Sums(documents.owners);
    documents.read(leaf -> {
      Column.Reader valueReader = valueColumn.open(leaf);
      Column.Reader weightReader = weightColumn.open(leaf);
      return batch -> {
        Values values = valueReader.read(batch);
        Values weights = weightReader.read(batch);
        for (int i = 0, w = 0; i < values.size; i++) {
          int row = values.rows[i];
          while (w < weights.size && weights.rows[w] < row) {
            w++;
          }
          if (w + 1 < weights.size && weights.rows[w + 1] == row) {
            throw new Failure(Failure.Kind.QUERY, plan.string(3));
          }
          if (w < weights.size && weights.rows[w] == row) {
            products.add(batch.owners[row], values.number(i) * weights.number(w));
            totals.add(batch.owners[row], weights.number(w));
          }
        }
      };
    });
    double[] averages = new double[documents.owners];
    IntToDoubleFunction average =
        owner -> totals.get(owner) == 0 ? Double.NaN : products.get(owner) / totals.get(owner);
    exchange.totalLast(products);
    exchange.totalLast(totals, () -> Arrays.setAll(averages, average));
    return new Object[] {averages};
  }
}
