package org.lucet.engine.aggregation;

import java.io.IOException;

/** A binary search over keys that are read from the index. */
interface Bisection {
  /** False up to some place, and true from there on. */
  boolean reached(int place) throws IOException;

  /** The first place that {@code test} has reached, or {@code to}. */
  static int first(int from, int to, Bisection test) throws IOException {
    while (from < to) {
      int middle = (from + to) >>> 1;
      if (test.reached(middle)) {
        to = middle;
      } else {
        from = middle + 1;
      }
    }
    return from;
  }
}
