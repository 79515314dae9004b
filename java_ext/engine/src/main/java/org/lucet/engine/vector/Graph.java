package org.lucet.engine.vector;

import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.lucene.util.FixedBitSet;
import org.apache.lucene.util.hnsw.HnswGraph;

/** A graph in the making. Threads may change different nodes at once, while none reads. */
final class Graph implements Links {
  private static final int[] NONE = {};

  final int size;
  private int[][][] levels = {};

  Graph(int size) {
    this.size = size;
  }

  int levels() {
    return levels.length;
  }

  @Override
  public int[] of(int level, int node) {
    return levels[level][node];
  }

  void set(int level, int node, int[] neighbours) {
    levels[level][node] = neighbours;
  }

  /** Puts a node, without links, on every level up to {@code top}. */
  void add(int node, int top) {
    while (levels.length <= top) {
      levels = Arrays.copyOf(levels, levels.length + 1);
      levels[levels.length - 1] = new int[size][];
    }
    for (int level = 0; level <= top; level++) {
      if (levels[level][node] == null) {
        levels[level][node] = NONE;
      }
    }
  }

  /** A node's highest level, or -1 if it is not in the graph. */
  int top(int node) {
    int top = -1;
    while (top + 1 < levels.length && levels[top + 1][node] != null) {
      top++;
    }
    return top;
  }

  /** In ascending order. */
  int[] nodes(int level) {
    return IntStream.range(0, size).filter(node -> levels[level][node] != null).toArray();
  }

  /**
   * Takes over a stored graph, and returns the nodes that lost a link.
   *
   * @param renumbered each stored node's number here, or -1 if it is deleted
   */
  FixedBitSet adopt(HnswGraph stored, int[] renumbered) throws IOException {
    FixedBitSet bereft = new FixedBitSet(size);
    for (int level = 0; level < stored.numLevels(); level++) {
      for (HnswGraph.NodesIterator nodes = stored.getNodesOnLevel(level); nodes.hasNext(); ) {
        int old = nodes.nextInt();
        int node = renumbered[old];
        if (node >= 0) {
          int[] before = Links.read(stored, level, old);
          int[] after = Arrays.stream(before).map(n -> renumbered[n]).filter(n -> n >= 0).toArray();
          add(node, level);
          set(level, node, after);
          if (after.length < before.length) {
            bereft.set(node);
          }
        }
      }
    }
    return bereft;
  }
}
