package org.lucet.engine.vector;

import java.io.IOException;
import java.lang.invoke.VarHandle;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.util.RamUsageEstimator;

/**
 * One segment's vectors at a byte for each dimension. A row is encoded when it is first needed, so
 * no search waits for the rest, and none can tell how many were ready. Thread-safe.
 */
final class Codes {
  final Quantizer quantizer;
  private final int[][] rows;

  Codes(FloatVectorValues vectors, VectorSimilarityFunction similarity) throws IOException {
    quantizer = new Quantizer(vectors, similarity);
    rows = new int[vectors.size()][];
  }

  /** The size of all rows. */
  static long bytes(FloatVectorValues vectors) {
    return vectors.size() * arrayBytes(Kernel.HEADER + Kernel.words(vectors.dimension()));
  }

  /** The size of an array of ints, and of the reference to it. */
  static long arrayBytes(int length) {
    return RamUsageEstimator.NUM_BYTES_OBJECT_REF
        + RamUsageEstimator.alignObjectSize(
            RamUsageEstimator.NUM_BYTES_ARRAY_HEADER + (long) length * Integer.BYTES);
  }

  /**
   * Shares an array that never changes again, as a final field would. Readers take no lock, and
   * threads that race store equal arrays.
   */
  static int[] publish(int[][] table, int index, int[] array) {
    VarHandle.releaseFence();
    return table[index] = array;
  }

  /** {@code vectors} is the calling thread's own view of the segment's vectors. */
  int[] row(int node, FloatVectorValues vectors) throws IOException {
    int[] row = rows[node];
    return row != null ? row : publish(rows, node, quantizer.encode(vectors.vectorValue(node)));
  }
}
