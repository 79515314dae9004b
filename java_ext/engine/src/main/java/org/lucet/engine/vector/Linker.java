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
  private static final int CLOSEST = 16;

  private final Graph graph;
  private final GraphBuilder.Settings settings;
  private final Codes codes;
  private final FloatVectorValues vectors;
  private final Walker walker = new Walker();
  private final Walker.Beam beam;
  private final Probe quick;
  private final Probe exact;
  private final int fewestLinks;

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
    // By an unbounded product, one long vector is nearest to all, and no other seems diverse.
    fewestLinks =
        similarity == VectorSimilarityFunction.MAXIMUM_INNER_PRODUCT ? settings.maxConn() / 2 : 0;
    exact = new FloatProbe(vectors, similarity);
    quick = codes == null ? exact : new CodeProbe(codes, vectors);
  }

  void encode(int from, int to) throws IOException {
    for (int node = from; node < to; node++) {
      codes.row(node, vectors);
    }
  }

  /** The nearest node on each level but the lowest, from the top, and then the node itself. */
  int[] path(int node, int entry) throws IOException {
    int[] path = new int[graph.top(entry) + 1];
    quick.aim(node);
    walker.start(graph.size, entry, quick);
    for (int i = 0; i < path.length - 1; i++) {
      path[i] = walker.descend(graph, path.length - 1 - i, quick);
    }
    path[path.length - 1] = node;
    return path;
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
    if (blurs(probe, found[0])) {
      return null;
    }
    int[][] chosen = new int[found.length][];
    for (int level = 0; level < found.length; level++) {
      chosen[level] = choose(node, found[level], level, probe, fewestLinks);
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
    int most = GraphBuilder.mostLinks(settings.maxConn(), level);
    if (count > most) {
      // A node that many choose is their way into the graph, so it keeps many of them.
      int least = most - most / 4;
      Nearest sorted = sorted(node, links, quick);
      links =
          blurs(quick, sorted)
              ? choose(node, sorted(node, links, exact), level, exact, least)
              : choose(node, sorted, level, quick, least);
    }
    graph.set(level, node, links);
  }

  /** Far candidates must not hide that the nearest are blurred. */
  private static boolean blurs(Probe probe, Nearest candidates) throws IOException {
    return probe.blurs(candidates, Math.min(candidates.size(), CLOSEST));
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

  /** The diverse candidates, and as many of the nearest others as it takes to have the least. */
  private int[] choose(int node, Nearest candidates, int level, Probe probe, int least)
      throws IOException {
    int[] diverse = diverse(node, candidates, level, probe);
    int[] links = Arrays.copyOf(diverse, Math.max(diverse.length, least));
    int count = diverse.length;
    for (int i = 0; i < candidates.size() && count < least; i++) {
      int other = candidates.nodes()[i];
      if (other != node && !contains(diverse, other)) {
        links[count++] = other;
      }
    }
    return count < links.length ? Arrays.copyOf(links, count) : links;
  }

  /**
   * Takes the nearest candidate, drops those that are nearer to it than to the node, and repeats.
   * Copies of the node drop nothing, so only some are taken: they would shut out every other link.
   */
  private int[] diverse(int node, Nearest candidates, int level, Probe probe) throws IOException {
    int[] nodes = candidates.nodes().clone();
    float[] distances = candidates.distances().clone();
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
