package org.lucet.engine.vector;

import java.util.Arrays;
import org.apache.lucene.util.NumericUtils;

/** Nodes with their distances, nearest first. */
record Nearest(int[] nodes, float[] distances) {
  /** Sorts the keys. */
  static Nearest of(long[] keys) {
    Arrays.sort(keys);
    Nearest nearest = new Nearest(new int[keys.length], new float[keys.length]);
    for (int i = 0; i < keys.length; i++) {
      nearest.nodes[i] = node(keys[i]);
      nearest.distances[i] = distance(keys[i]);
    }
    return nearest;
  }

  /** Orders by distance, and then by node. */
  static long key(float distance, int node) {
    return (long) NumericUtils.sortableFloatBits(Float.floatToRawIntBits(distance)) << 32 | node;
  }

  static int node(long key) {
    return (int) key;
  }

  static float distance(long key) {
    return NumericUtils.sortableIntToFloat((int) (key >> 32));
  }

  int size() {
    return nodes.length;
  }
}
