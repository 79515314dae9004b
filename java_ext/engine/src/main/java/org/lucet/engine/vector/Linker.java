package org.lucet.engine.vector;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.index.VectorSimilarityFunction;

/**
 * Chooses nodes' neighbours, for one thread of a {@link GraphBuilder}. It measures by codes, and
 * again by floats wherever those blur the choice.
 */
final class Linker {
  private final Graph graph;
  private final GraphBuilder.Settings settings;
  private final Codes codes;
  private final FloatVectorValues vectors;
  private final Walker walker = new Walker();
  private final Walker.Beam beam;
  private final Probe quick;
  private final Probe exact;

  /** {@code codes} is null if there are none. */
  Linker(
      Graph graph,
      GraphBuilder.Settings settings,
      Codes codes,
      FloatVectorValues vectors,
      VectorSimilarityFunction similarity) {
    this.graph = graph;
    this.settings = settings;
    this.codes = codes;
    this.vectors = vectors;
    // A node that is linked again finds itself too.
    beam = Walker.Beam.of(Math.max(settings.beam(), 2));
    exact = new FloatProbe(vectors, similarity);
    quick = codes == null ? exact : new CodeProbe(codes, vectors);
  }

  void encode(int from, int to) throws IOException {
    for (int node = from; node < to; node++) {
      codes.row(node, vectors);
    }
  }

  /** The nodes to link this one with, by level. It changes nothing. */
  int[][] neighbours(int node, int entry) throws IOException {
    int[][] chosen = neighbours(node, entry, quick);
    return chosen != null ? chosen : neighbours(node, entry, exact);
  }

  private int[][] neighbours(int node, int entry, Probe probe) throws IOException {
    Nearest[] found = new Nearest[Math.min(graph.top(node), graph.top(entry)) + 1];
    probe.aim(node);
    walker.start(graph.size, entry, probe);
    for (int level = graph.top(entry); level >= 0; level--) {
      if (level < found.length) {
        found[level] = walker.search(graph, level, probe, beam);
      } else {
        walker.descend(graph, level, probe);
      }
    }
    if (probe.blurs(found[0])) {
      return null;
    }
    int[][] chosen = new int[found.length][];
    for (int level = 0; level < found.length; level++) {
      chosen[level] = diverse(node, found[level], level, probe);
    }
    return chosen;
  }

  /** Links {@code node} to more nodes. If that makes too many, it chooses among them all. */
  void add(int level, int node, int... more) throws IOException {
    int[] old = graph.of(level, node);
    int[] links = Arrays.copyOf(old, old.length + more.length);
    int count = old.length;
    for (int neighbour : more) {
      if (!contains(old, neighbour)) {
        links[count++] = neighbour;
      }
    }
    if (count < links.length) {
      links = Arrays.copyOf(links, count);
    }
    if (count > GraphBuilder.mostLinks(settings.maxConn(), level)) {
      Nearest sorted = sorted(node, links, quick);
      links =
          quick.blurs(sorted)
              ? diverse(node, sorted(node, links, exact), level, exact)
              : diverse(node, sorted, level, quick);
    }
    graph.set(level, node, links);
  }

  private static boolean contains(int[] nodes, int wanted) {
    for (int node : nodes) {
      if (node == wanted) {
        return true;
      }
    }
    return false;
  }

  private static Nearest sorted(int node, int[] others, Probe probe) throws IOException {
    float[] distances = new float[others.length];
    probe.aim(node);
    probe.measure(others, 0, others.length, distances);
    long[] keys = new long[others.length];
    Arrays.setAll(keys, i -> Nearest.key(distances[i], others[i]));
    return Nearest.of(keys);
  }

  /**
   * Takes the nearest candidate, drops those that are nearer to it than to the node, and repeats.
   * Copies of the node drop nothing, so only some are taken: they would shut out every other link.
   * It overwrites the candidates.
   */
  private int[] diverse(int node, Nearest candidates, int level, Probe probe) throws IOException {
    int[] nodes = candidates.nodes();
    float[] distances = candidates.distances();
    float[] fromChosen = new float[nodes.length];
    int most = GraphBuilder.mostLinks(settings.maxConn(), level);
    int chosen = 0;
    int equallyFar = 0;
    float last = Float.NaN;
    for (int next = 0, end = nodes.length; next < end && chosen < most; next++) {
      if (nodes[next] == node) {
        continue;
      }
      equallyFar = distances[next] == last ? equallyFar + 1 : 0;
      last = distances[next];
      if (equallyFar > most / 4) {
        continue;
      }
      nodes[chosen++] = nodes[next];
      probe.aim(nodes[next]);
      probe.measure(nodes, next + 1, end, fromChosen);
      int left = next + 1;
      for (int i = left; i < end; i++) {
        nodes[left] = nodes[i];
        distances[left] = distances[i];
        left += fromChosen[i] < distances[i] ? 0 : 1;
      }
      end = left;
    }
    return Arrays.copyOf(nodes, chosen);
  }
}
