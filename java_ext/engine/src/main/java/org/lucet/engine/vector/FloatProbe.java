package org.lucet.engine.vector;

import java.io.IOException;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.util.VectorUtil;

/** Measures in full precision. Scores would not do: they round small differences away. */
final class FloatProbe implements Probe {
  private final FloatVectorValues vectors;
  private final VectorSimilarityFunction similarity;
  private final float[] point;

  FloatProbe(FloatVectorValues vectors, VectorSimilarityFunction similarity) {
    this.vectors = vectors;
    this.similarity = similarity;
    point = new float[vectors.dimension()];
  }

  @Override
  public void aim(int node) throws IOException {
    System.arraycopy(vectors.vectorValue(node), 0, point, 0, point.length);
  }

  @Override
  public void measure(int[] nodes, int from, int to, float[] distances) throws IOException {
    for (int i = from; i < to; i++) {
      float[] vector = vectors.vectorValue(nodes[i]);
      distances[i] =
          switch (similarity) {
            case EUCLIDEAN -> VectorUtil.squareDistance(point, vector);
            case COSINE -> -VectorUtil.cosine(point, vector);
            case DOT_PRODUCT, MAXIMUM_INNER_PRODUCT -> -VectorUtil.dotProduct(point, vector);
          };
    }
  }

  @Override
  public boolean blurs(Nearest nearest, int count) {
    return false;
  }
}
