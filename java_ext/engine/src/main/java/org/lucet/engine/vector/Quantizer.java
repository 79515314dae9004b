package org.lucet.engine.vector;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.util.VectorUtil;

/**
 * Turns one segment's vectors into rows of bytes: {@code vector ≈ centre + step * spread * (byte -
 * 128)}. The centre and spread belong to each dimension, and absorb offsets and outlier dimensions.
 * The step belongs to each vector, so that a long one costs the others nothing. Immutable.
 */
final class Quantizer {
  static final int ZERO = 128;

  private static final int SAMPLE = 63;
  private static final float MIN_SPREAD = 1e-6f;

  /** In steps for each dimension. It covers the rounding in the kernel's sum. */
  private static final float MIN_ERROR = 0.01f;

  final int dims;
  final int words;

  /** Whether vectors are compared by their product. If not, by distance: cosine at length 1. */
  final boolean byProduct;

  final boolean byAngle;
  final float[] centre;
  final float centreLength;

  /** At most 1. */
  final float[] spread;

  final float spreadLength;

  /** Turns an offset into the weights with which the kernel gives twice its product. */
  final float[] toWeights;

  /** Uses quantiles of a sample, which a few wild vectors do not move. */
  Quantizer(FloatVectorValues vectors, VectorSimilarityFunction similarity) throws IOException {
    dims = vectors.dimension();
    words = Kernel.words(dims);
    byAngle = similarity == VectorSimilarityFunction.COSINE;
    byProduct = !byAngle && similarity != VectorSimilarityFunction.EUCLIDEAN;
    centre = new float[dims];
    spread = new float[dims];
    float[][] columns = new float[dims][SAMPLE];
    for (int i = 0; i < SAMPLE; i++) {
      float[] vector = vectors.vectorValue((int) ((long) i * vectors.size() / SAMPLE));
      float factor = factor(vector);
      for (int dim = 0; dim < dims; dim++) {
        columns[dim][i] = vector[dim] * factor;
      }
    }
    for (int dim = 0; dim < dims; dim++) {
      Arrays.sort(columns[dim]);
      centre[dim] = columns[dim][SAMPLE / 2];
      spread[dim] = columns[dim][SAMPLE - 3] - columns[dim][2];
    }
    levelSpreads();
    centreLength = length(centre);
    spreadLength = length(spread);
    toWeights = new float[dims];
    for (int dim = 0; dim < dims; dim++) {
      toWeights[dim] = 2 * spread[dim] * Kernel.weightFactor(dim, words);
    }
  }

  /** Only a dimension far wider than most gets a scale of its own: a narrow one may have spikes. */
  private void levelSpreads() {
    float[] sorted = spread.clone();
    Arrays.sort(sorted);
    float usual = 2 * sorted[dims / 2];
    float widest = Math.max(usual, sorted[dims - 1]);
    for (int dim = 0; dim < dims; dim++) {
      spread[dim] = usual > 0 ? Math.max(Math.max(spread[dim], usual) / widest, MIN_SPREAD) : 1;
    }
  }

  static float length(float[] vector) {
    return (float) Math.sqrt(VectorUtil.dotProduct(vector, vector));
  }

  /** What a vector is multiplied by before it is compared. */
  float factor(float[] vector) {
    return byAngle ? 1 / Math.max(length(vector), Float.MIN_NORMAL) : 1;
  }

  static float step(int[] row) {
    return Float.intBitsToFloat(row[0]);
  }

  /** The part of a distance that needs no query: see {@link CodeProbe}. */
  static float term(int[] row) {
    return Float.intBitsToFloat(row[1]);
  }

  /** No less than the distance between the vector and what its row decodes to. */
  static float error(int[] row) {
    return Float.intBitsToFloat(row[2]);
  }

  int[] encode(float[] vector) {
    float factor = factor(vector);
    float[] offset = new float[dims];
    float[] rounded = new float[dims];
    for (int i = 0; i < dims; i++) {
      offset[i] = vector[i] * factor - centre[i];
      rounded[i] = offset[i] / spread[i];
    }
    int largest = 0;
    for (float value : rounded) {
      largest = Math.max(largest, Float.floatToRawIntBits(value) & Integer.MAX_VALUE);
    }
    float step = Math.max(Float.intBitsToFloat(largest) / (ZERO - 1), Float.MIN_NORMAL);
    int[] row = new int[Kernel.HEADER + words];
    for (int start = 0, shift = 0; start < dims; start += words, shift += Byte.SIZE) {
      pack(rounded, start, step, row, shift);
    }
    row[0] = Float.floatToRawIntBits(step);
    decodeOffset(row, padded(), rounded);
    float term =
        byProduct ? VectorUtil.dotProduct(centre, offset) : VectorUtil.dotProduct(rounded, rounded);
    float error = (float) Math.sqrt(VectorUtil.squareDistance(offset, rounded));
    row[1] = Float.floatToRawIntBits(term);
    row[2] = Float.floatToRawIntBits(error + MIN_ERROR * step * spreadLength);
    return row;
  }

  private void pack(float[] values, int start, float step, int[] row, int shift) {
    float perStep = 1 / step;
    for (int i = 0, count = Math.min(words, dims - start); i < count; i++) {
      row[Kernel.HEADER + i] |= (Math.round(values[start + i] * perStep) + ZERO) << shift;
    }
  }

  /** An array for {@link #decodeOffset} to work in. */
  float[] padded() {
    return new float[words * Integer.BYTES];
  }

  /** The vector's offset from the centre. */
  void decodeOffset(int[] row, float[] padded, float[] offset) {
    Kernel.unpack(row, words, padded);
    float step = step(row);
    for (int i = 0; i < dims; i++) {
      offset[i] = (padded[i] - ZERO) * step * spread[i];
    }
  }
}
