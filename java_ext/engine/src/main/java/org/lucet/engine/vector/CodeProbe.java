package org.lucet.engine.vector;

import java.io.IOException;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.util.VectorUtil;

/**
 * Estimates distances from a point in full precision to {@link Codes}: the squared distance, or -2
 * times the product. Estimates of different segments are comparable.
 *
 * <p>With {@code c} the centre, {@code r} a vector's offset from it and {@code p = point - share *
 * c}, both are {@code base + termWeight * term - 2 p·r}, and only {@code p·r} uses the bytes. For a
 * distance the share is 1 and the term is {@code r·r}. For a product the share makes {@code p} as
 * short as it can be, and the term is {@code c·r}.
 */
final class CodeProbe implements Probe {
  private static final int INTS_PER_CACHE_LINE = 16;

  /** Bounds the relative error of float sums, ours and Lucene's. */
  private static final float ROUNDING = 1e-5f;

  /** Distances that differ by less may get one score, since a score adds them to 1. */
  private static final float SCORE_STEP = 1e-6f;

  private static final float LIKELY_SHARE_OF_ROUNDING = 0.05f;

  private final Codes codes;
  private final Quantizer quantizer;
  private final FloatVectorValues vectors;
  private final float[] offset;
  private final float[] weights;
  private float base;
  private float termWeight;
  private float bias;
  private float pointLength;
  private float offsetLength;

  /** Keeps the compiler from dropping the loads that only fetch memory. */
  private int fetched;

  CodeProbe(Codes codes, FloatVectorValues vectors) {
    this.codes = codes;
    this.vectors = vectors;
    quantizer = codes.quantizer;
    offset = new float[quantizer.dims];
    weights = quantizer.padded();
  }

  @Override
  public void aim(int node) throws IOException {
    // A row's padding is zero, so the weights' padding stays zero.
    quantizer.decodeOffset(codes.row(node, vectors), weights, offset);
    if (quantizer.byProduct) {
      VectorUtil.add(offset, quantizer.centre);
      aim(offset);
    } else {
      weigh(1);
    }
  }

  void aim(float[] point) {
    float[] centre = quantizer.centre;
    float factor = quantizer.factor(point);
    float share = 1;
    if (quantizer.byProduct) {
      float along = VectorUtil.dotProduct(point, centre);
      float squared = quantizer.centreLength * quantizer.centreLength;
      share = squared >= Float.MIN_NORMAL ? along / squared : 0;
      base = -2 * along;
      pointLength = Quantizer.length(point);
    }
    for (int i = 0; i < offset.length; i++) {
      offset[i] = point[i] * factor - share * centre[i];
    }
    weigh(share);
  }

  private void weigh(float share) {
    float[] toWeights = quantizer.toWeights;
    for (int i = 0; i < offset.length; i++) {
      weights[i] = offset[i] * toWeights[i];
    }
    bias = 2 * Quantizer.ZERO * VectorUtil.dotProduct(offset, quantizer.spread);
    offsetLength = Quantizer.length(offset);
    termWeight = quantizer.byProduct ? -2 * share : 1;
    if (!quantizer.byProduct) {
      base = offsetLength * offsetLength;
    }
  }

  @Override
  public void measure(int[] nodes, int from, int to, float[] distances) throws IOException {
    fetch(nodes, from, to);
    for (int i = from; i < to; i++) {
      int[] row = codes.row(nodes[i], vectors);
      float product = Kernel.dot(weights, row, quantizer.words) - bias;
      distances[i] = base + termWeight * Quantizer.term(row) - Quantizer.step(row) * product;
    }
  }

  /** Java has no prefetch. Loads that depend on nothing let the cache misses overlap. */
  private void fetch(int[] nodes, int from, int to) throws IOException {
    int last = Kernel.HEADER + quantizer.words - 1;
    int sum = 0;
    for (int i = from; i < to; i++) {
      int[] row = codes.row(nodes[i], vectors);
      for (int at = last; at >= 0; at -= INTS_PER_CACHE_LINE) {
        sum += row[at];
      }
    }
    fetched += sum;
  }

  /** How far the truth can be from a node's estimate. */
  float certainMargin(int node, float distance) throws IOException {
    int[] row = codes.row(node, vectors);
    return margin(row, distance, Quantizer.error(row)) + rounding(row);
  }

  /** In any one direction an error is rarely a whole step, which is 3.5 standard deviations. */
  float likelyMargin(int node, float distance) throws IOException {
    int[] row = codes.row(node, vectors);
    float error = Math.min(Quantizer.error(row), Quantizer.step(row));
    return margin(row, distance, error) + LIKELY_SHARE_OF_ROUNDING * rounding(row);
  }

  private float margin(int[] row, float distance, float errorTowardsPoint) {
    if (quantizer.byProduct) {
      return 2 * offsetLength * errorTowardsPoint;
    }
    float error = Quantizer.error(row);
    return 2 * (float) Math.sqrt(Math.abs(distance)) * errorTowardsPoint + error * error;
  }

  private float rounding(int[] row) {
    if (quantizer.byProduct) {
      float longest = Quantizer.ZERO * Quantizer.step(row) * quantizer.spreadLength;
      return SCORE_STEP + 2 * ROUNDING * pointLength * (quantizer.centreLength + longest);
    }
    return (quantizer.byAngle ? ROUNDING : SCORE_STEP) + ROUNDING * (base + Quantizer.term(row));
  }

  /**
   * The nearest quarter is left out, as a twin of the point may stand apart from a blurred rest.
   */
  @Override
  public boolean blurs(Nearest nearest, int count) throws IOException {
    int first = count / 4;
    int last = count - 1;
    if (first >= last) {
      return false;
    }
    float[] distances = nearest.distances();
    float margin = likelyMargin(nearest.nodes()[first], distances[first]);
    return !(distances[last] - distances[first] > margin);
  }
}
