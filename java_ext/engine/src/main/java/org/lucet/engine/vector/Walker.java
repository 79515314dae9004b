package org.lucet.engine.vector;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.FixedBitSet;
import org.apache.lucene.util.TernaryLongHeap;

/**
 * Searches a graph from the top level down. Each level starts from all that the levels above have
 * measured. One thread uses it, for one search after another.
 */
final class Walker {
  /**
   * What a level's search keeps: the {@code most} nearest of the accepted nodes, but beyond {@code
   * bound} only as many as it takes to have the {@code least}.
   *
   * @param accepted null for all nodes
   * @param visits the most nodes to measure
   */
  record Beam(int least, int most, float bound, Bits accepted, int visits) {
    static Beam of(int width) {
      return new Beam(width, width, Float.POSITIVE_INFINITY, null, Integer.MAX_VALUE);
    }
  }

  private final TernaryLongHeap frontier = new TernaryLongHeap(256);

  /** Holds complements of keys, so the farthest is on top. */
  private final TernaryLongHeap kept = new TernaryLongHeap(256);

  private long[] visited = {};
  private int[] seen = new int[256];
  private float[] distances = new float[256];
  private int count;

  /** False after an exception, which may have left a node visited but not counted. */
  private boolean counted = true;

  /** Only a nearer node matters. */
  private float limit;

  void start(int size, int entry, Probe probe) throws IOException {
    int words = FixedBitSet.bits2words(size);
    if (visited.length < words) {
      visited = new long[words];
    } else if (!counted || count > visited.length / 8) {
      Arrays.fill(visited, 0);
    } else {
      for (int i = 0; i < count; i++) {
        visited[seen[i] >> 6] = 0;
      }
    }
    count = 0;
    visit(new int[] {entry}, probe);
  }

  /** Moves to ever nearer neighbours, until there is none, and returns where it stops. */
  int descend(Links links, int level, Probe probe) throws IOException {
    for (int best = 0, next = 0, expanded = -1; ; expanded = best) {
      for (; next < count; next++) {
        best = distances[next] < distances[best] ? next : best;
      }
      if (best == expanded) {
        return seen[best];
      }
      visit(links.of(level, seen[best]), probe);
    }
  }

  /** Null if it takes more visits than the beam allows. */
  Nearest search(Links links, int level, Probe probe, Beam beam) throws IOException {
    frontier.clear();
    kept.clear();
    limit = Float.POSITIVE_INFINITY;
    // The last to be seen are mostly the nearest, and spare the heaps the others.
    for (int i = count - 1; i >= 0; i--) {
      if (distances[i] < limit) {
        offer(i, beam);
      }
    }
    while (canAdvance()) {
      if (count > beam.visits()) {
        return null;
      }
      int first = count;
      // The runner-up is nearly always next, and two at once wait for memory only once.
      int[] nearest = links.of(level, Nearest.node(frontier.pop()));
      if (canAdvance()) {
        note(links.of(level, Nearest.node(frontier.pop())));
      }
      note(nearest);
      probe.measure(seen, first, count, distances);
      for (int i = first; i < count; i++) {
        if (distances[i] < limit) {
          offer(i, beam);
        }
      }
    }
    long[] keys = new long[kept.size()];
    for (int i = 0; i < keys.length; i++) {
      keys[i] = ~kept.get(i + 1);
    }
    return Nearest.of(keys);
  }

  private boolean canAdvance() {
    return frontier.size() > 0 && Nearest.distance(frontier.top()) <= limit;
  }

  private void visit(int[] nodes, Probe probe) throws IOException {
    int first = count;
    note(nodes);
    probe.measure(seen, first, count, distances);
  }

  /** Adds the nodes that are new to those seen. */
  private void note(int[] nodes) {
    if (count + nodes.length > seen.length) {
      seen = ArrayUtil.grow(seen, count + nodes.length);
      distances = ArrayUtil.growExact(distances, seen.length);
    }
    counted = false;
    int end = count;
    // Without a branch, which would be mispredicted half of the time.
    for (int node : nodes) {
      long word = visited[node >> 6];
      visited[node >> 6] = word | 1L << node;
      seen[end] = node;
      end += (int) (~word >>> node & 1);
    }
    count = end;
    counted = true;
  }

  private void offer(int place, Beam beam) {
    long key = Nearest.key(distances[place], seen[place]);
    frontier.push(key);
    if (beam.accepted() != null && !beam.accepted().get(seen[place])) {
      return;
    }
    boolean full =
        kept.size() >= beam.least() && (kept.size() == beam.most() || farthest() > beam.bound());
    if (full) {
      kept.updateTop(~key);
    } else {
      kept.push(~key);
    }
    if (kept.size() >= beam.least()) {
      limit = kept.size() == beam.most() ? farthest() : Math.max(farthest(), beam.bound());
    }
  }

  private float farthest() {
    return Nearest.distance(~kept.top());
  }
}
