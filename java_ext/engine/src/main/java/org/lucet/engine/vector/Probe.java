package org.lucet.engine.vector;

import java.io.IOException;

/** Measures from one point to a segment's vectors. Less is nearer. One thread uses it. */
interface Probe {
  /** Measures from this vector of the segment from now on. */
  void aim(int node) throws IOException;

  /** Fills {@code distances} at the places of the nodes, {@code from} up to {@code to}. */
  void measure(int[] nodes, int from, int to, float[] distances) throws IOException;

  /** Whether errors of measurement may have decided the order of the first {@code count}. */
  boolean blurs(Nearest nearest, int count) throws IOException;
}
