package org.lucet.engine.vector;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;
import org.apache.lucene.util.Constants;
import org.lucet.engine.Environment;

/**
 * The dot product of floats with unsigned bytes that are packed four to an int. Byte {@code b} of
 * word {@code i} is dimension {@code b * words + i}, so unpacking never crosses a lane, which keeps
 * it fast at every vector width.
 */
final class Kernel {
  /** The ints of a row that precede its words. */
  static final int HEADER = 3;

  private static final int MAX_SCALAR_WORDS = 4;
  private static final boolean SIMD = Environment.usesVectorApi();

  private Kernel() {}

  /** How many words hold a vector, with the padding that {@link #dot} needs. */
  static int words(int dims) {
    int words = Math.ceilDiv(dims, Integer.BYTES);
    return isWide(words) ? Math.ceilDiv(words, Simd.LANES) * Simd.LANES : words;
  }

  /** What a dimension's weight needs, as the two middle bytes are masked but not shifted. */
  static float weightFactor(int dim, int words) {
    return switch (dim / words) {
      case 1 -> 0x1p-8f;
      case 2 -> 0x1p-16f;
      default -> 1;
    };
  }

  /** Fills {@code bytes}, which has four places for each word. */
  static void unpack(int[] row, int words, float[] bytes) {
    for (int at = 0, shift = 0; at < bytes.length; at += words, shift += Byte.SIZE) {
      if (isWide(words)) {
        Simd.unpack(row, words, shift, bytes, at);
      } else {
        for (int i = 0; i < words; i++) {
          bytes[at + i] = row[HEADER + i] >>> shift & 0xFF;
        }
      }
    }
  }

  static float dot(float[] weights, int[] row, int words) {
    return isWide(words) ? Simd.dot(weights, row, words) : scalarDot(weights, row, words);
  }

  private static boolean isWide(int words) {
    return SIMD && words > MAX_SCALAR_WORDS;
  }

  private static float scalarDot(float[] weights, int[] row, int words) {
    float sum = 0;
    for (int i = 0; i < words; i++) {
      int word = row[HEADER + i];
      float low = weights[i] * (word & 0xFF) + weights[words + i] * (word & 0xFF00);
      float high =
          weights[2 * words + i] * (word & 0xFF0000) + weights[3 * words + i] * (word >>> 24);
      sum += low + high;
    }
    return sum;
  }

  /** Loaded only where Lucene itself trusts the Vector API. */
  private static final class Simd {
    private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Integer> INTS = FLOATS.withLanes(int.class);
    static final int LANES = FLOATS.length();

    static float dot(float[] weights, int[] row, int words) {
      FloatVector a = FloatVector.zero(FLOATS);
      FloatVector b = a;
      FloatVector c = a;
      FloatVector d = a;
      for (int i = 0; i < words; i += LANES) {
        IntVector word = IntVector.fromArray(INTS, row, HEADER + i);
        a = add(a, word.and(0xFF), weights, i);
        b = add(b, word.and(0xFF00), weights, words + i);
        c = add(c, word.and(0xFF0000), weights, 2 * words + i);
        d = add(d, word.lanewise(VectorOperators.LSHR, 24), weights, 3 * words + i);
      }
      return a.add(b).add(c.add(d)).reduceLanes(VectorOperators.ADD);
    }

    static void unpack(int[] row, int words, int shift, float[] bytes, int at) {
      for (int i = 0; i < words; i += LANES) {
        IntVector word = IntVector.fromArray(INTS, row, HEADER + i);
        IntVector ints = word.lanewise(VectorOperators.LSHR, shift).and(0xFF);
        ((FloatVector) ints.convert(VectorOperators.I2F, 0)).intoArray(bytes, at + i);
      }
    }

    private static FloatVector add(FloatVector sum, IntVector bytes, float[] weights, int at) {
      FloatVector values = (FloatVector) bytes.convert(VectorOperators.I2F, 0);
      FloatVector weight = FloatVector.fromArray(FLOATS, weights, at);
      return Constants.HAS_FAST_VECTOR_FMA ? values.fma(weight, sum) : values.mul(weight).add(sum);
    }
  }
}
