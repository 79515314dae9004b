package org.lucet.engine.vector;

import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.util.FixedBitSet;
import org.apache.lucene.util.IORunnable;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.control.Workers;

/**
 * Links vectors into an HNSW graph, in rounds. The nodes of a round first find their neighbours in
 * the graph as it stands, and then each thread adds the links of its own share of the nodes. So
 * there are no locks, and the graph does not depend on the number of threads.
 */
final class GraphBuilder {
  /** The nodes of a round cannot find each other, so it is a small part of those before it. */
  private static final int LINKED_PER_ROUND_NODE = 32;

  private static final int MAX_ROUND = 1 << 15;
  private static final int MIN_SORTED_ROUND = 128;
  private static final int MAX_STEPS_AT_ONCE = 32;
  private static final int MIN_ROUND_PER_THREAD = 4;
  private static final int ENCODED_AT_ONCE = 256;
  private static final long SEED = 42;
  private static final HeapShare ROOM = new HeapShare();

  /** {@code check} throws if the build is to end. Only the thread that builds calls it. */
  record Settings(int maxConn, int beam, int threads, IORunnable check) {}

  private interface Job {
    void run(Linker linker, int index) throws IOException;
  }

  private final Graph graph;
  private final Settings settings;
  private final Linker[] linkers;
  private final Thread owner = Thread.currentThread();
  private int entry;
  private volatile boolean failed;

  private GraphBuilder(Graph graph, Settings settings) {
    this.graph = graph;
    this.settings = settings;
    linkers = new Linker[settings.threads()];
    entry = graph.levels() == 0 ? -1 : graph.nodes(graph.levels() - 1)[0];
  }

  static int mostLinks(int maxConn, int level) {
    return level == 0 ? 2 * maxConn : maxConn;
  }

  /** Adds the vectors that the graph lacks, and finds new neighbours for the {@code bereft}. */
  static void complete(
      Graph graph,
      FixedBitSet bereft,
      FloatVectorValues vectors,
      VectorSimilarityFunction similarity,
      Settings settings)
      throws IOException {
    long bytes = Codes.bytes(vectors);
    boolean coded = vectors.dimension() >= SegmentCopy.MIN_DIMS && ROOM.tryTake(bytes);
    try {
      GraphBuilder builder = new GraphBuilder(graph, settings);
      Codes codes = coded ? new Codes(vectors, similarity) : null;
      for (int i = 0; i < builder.linkers.length; i++) {
        builder.linkers[i] = new Linker(graph, settings, codes, vectors.copy(), similarity);
      }
      int[] nodes = builder.enrol(bereft);
      // Reading the file in order pays, unless few of its vectors will be needed.
      if (coded && (long) nodes.length * settings.beam() > graph.size) {
        builder.encodeAll();
      }
      builder.link(nodes);
    } finally {
      ROOM.giveBack(coded ? bytes : 0);
    }
  }

  private void encodeAll() throws IOException {
    share(
        Math.ceilDiv(graph.size, ENCODED_AT_ONCE),
        (linker, part) -> {
          int first = part * ENCODED_AT_ONCE;
          linker.encode(first, first + Math.min(ENCODED_AT_ONCE, graph.size - first));
        });
  }

  /**
   * Gives each new node its level, and returns all that need links: the highest first, and
   * otherwise at random, since documents that arrive together are often near each other.
   */
  private int[] enrol(FixedBitSet bereft) {
    SplittableRandom random = new SplittableRandom(SEED + graph.size);
    long[] keys = new long[graph.size];
    int count = 0;
    for (int node = 0; node < graph.size; node++) {
      if (graph.top(node) < 0) {
        graph.add(node, (int) (-Math.log(1 - random.nextDouble()) / Math.log(settings.maxConn())));
      } else if (!bereft.get(node)) {
        continue;
      }
      keys[count++] = Nearest.key(random.nextFloat(0.5f) - graph.top(node), node);
    }
    return Nearest.of(Arrays.copyOf(keys, count)).nodes();
  }

  private void link(int[] nodes) throws IOException {
    for (int done = 0; done < nodes.length; ) {
      int size = Math.clamp(done / LINKED_PER_ROUND_NODE, 1, MAX_ROUND);
      int[] round = Arrays.copyOfRange(nodes, done, done + Math.min(size, nodes.length - done));
      if (entry >= 0) {
        linkRound(round.length < MIN_SORTED_ROUND ? round : byRegion(round));
      }
      if (entry < 0 || graph.top(round[0]) > graph.top(entry)) {
        entry = round[0];
      }
      done += round.length;
    }
  }

  /** Puts near nodes side by side, so that each search finds much of its memory in the cache. */
  private int[] byRegion(int[] round) throws IOException {
    int[][] paths = new int[round.length][];
    share(round.length, (linker, i) -> paths[i] = linker.path(round[i], entry));
    Arrays.sort(paths, Arrays::compare);
    return Arrays.stream(paths).mapToInt(path -> path[path.length - 1]).toArray();
  }

  private void linkRound(int[] round) throws IOException {
    int[][][] chosen = new int[round.length][][];
    share(round.length, (linker, i) -> chosen[i] = linker.neighbours(round[i], entry));
    int threads = threads(round.length);
    run(
        threads,
        (linker, thread) -> {
          for (int i = 0; i < round.length; i++) {
            check();
            for (int level = 0; level < chosen[i].length; level++) {
              if (round[i] % threads == thread) {
                linker.add(level, round[i], chosen[i][level]);
              }
              for (int neighbour : chosen[i][level]) {
                if (neighbour % threads == thread) {
                  linker.add(level, neighbour, round[i]);
                }
              }
            }
          }
        });
  }

  private int threads(int steps) {
    return Math.clamp(steps / MIN_ROUND_PER_THREAD, 1, linkers.length);
  }

  /** Gives runs of steps to whichever thread is free. */
  private void share(int steps, Job job) throws IOException {
    int threads = threads(steps);
    int atOnce = Math.clamp(steps / (16 * threads), 1, MAX_STEPS_AT_ONCE);
    AtomicInteger next = new AtomicInteger();
    run(
        threads,
        (linker, thread) -> {
          for (int first; (first = next.getAndAdd(atOnce)) < steps; ) {
            for (int i = first; i < Math.min(first + atOnce, steps); i++) {
              check();
              job.run(linker, i);
            }
          }
        });
  }

  private void check() throws IOException {
    if (Thread.currentThread() == owner) {
      settings.check().run();
    } else if (failed) {
      throw new CancellationException();
    }
  }

  private void run(int threads, Job job) throws IOException {
    Workers.forEach(
        threads,
        new Deadline(null),
        thread -> {
          try {
            job.run(linkers[thread], thread);
          } catch (IOException | RuntimeException | Error e) {
            failed = true;
            throw e;
          }
        });
  }
}
