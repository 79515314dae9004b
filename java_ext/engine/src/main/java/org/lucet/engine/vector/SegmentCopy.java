package org.lucet.engine.vector;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.FloatVectorValues;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SegmentReader;
import org.apache.lucene.index.VectorEncoding;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.util.RamUsageEstimator;
import org.apache.lucene.util.hnsw.HnswGraph;
import org.lucet.engine.control.Deadline;
import org.lucet.engine.control.Workers;
import org.lucet.view.ViewReader;

/**
 * One field of one segment on the heap: its codes and its graph, each filled as searches reach it.
 * Every reader and view of the segment shares it, until the segment is closed. Thread-safe.
 */
public final class SegmentCopy {
  /** Fewer vectors are scored in full about as fast. */
  private static final int MIN_VECTORS = 256;

  /** In fewer dimensions, neighbours are closer together than a byte can tell. */
  static final int MIN_DIMS = 4;

  private static final int WARMED_AT_ONCE = 1024;
  private static final int READ_PER_CHECK = 256;

  private static final HeapShare ROOM = new HeapShare();
  private static final Map<Key, SegmentCopy> COPIES = new ConcurrentHashMap<>();

  private record Key(IndexReader.CacheKey core, String field) {}

  final Codes codes;
  final VectorSimilarityFunction similarity;
  final int entry;
  private final String field;
  private final int[][][] levels;

  private SegmentCopy(FieldInfo field, FloatVectorValues vectors, HnswGraph graph)
      throws IOException {
    this.field = field.name;
    similarity = field.getVectorSimilarityFunction();
    codes = new Codes(vectors, similarity);
    entry = graph.entryNode();
    levels = new int[graph.numLevels()][vectors.size()][];
  }

  /** Null if the field does not suit a copy, or the heap has no room for one. */
  static SegmentCopy of(LeafReader leaf, String field, FloatVectorValues vectors)
      throws IOException {
    SegmentReader segment = segment(leaf);
    if (segment == null || vectors.size() < MIN_VECTORS || vectors.dimension() < MIN_DIMS) {
      return null;
    }
    Key key = new Key(segment.getCoreCacheHelper().getKey(), field);
    SegmentCopy copy = COPIES.get(key);
    return copy != null ? copy : create(key, segment, vectors);
  }

  private static SegmentReader segment(LeafReader leaf) {
    return FilterLeafReader.unwrap(ViewReader.unwrap(leaf)) instanceof SegmentReader segment
        ? segment
        : null;
  }

  private static SegmentCopy create(Key key, SegmentReader segment, FloatVectorValues vectors)
      throws IOException {
    HnswGraph graph = Links.stored(segment.getVectorReader(), key.field());
    if (graph == null) {
      return null;
    }
    long bytes = Codes.bytes(vectors) + bytes(graph);
    if (!ROOM.tryTake(bytes)) {
      return null;
    }
    boolean kept = false;
    try {
      FieldInfo field = segment.getFieldInfos().fieldInfo(key.field());
      SegmentCopy copy = new SegmentCopy(field, vectors, graph);
      SegmentCopy rival = COPIES.putIfAbsent(key, copy);
      if (rival != null) {
        return rival;
      }
      segment.getCoreCacheHelper().addClosedListener(core -> drop(key, bytes));
      kept = true;
      return copy;
    } finally {
      if (!kept) {
        ROOM.giveBack(bytes);
      }
    }
  }

  private static void drop(Key key, long bytes) {
    COPIES.remove(key);
    ROOM.giveBack(bytes);
  }

  /** As if every node had all the links that it may. */
  private static long bytes(HnswGraph graph) throws IOException {
    long bytes = 0;
    for (int level = 0; level < graph.numLevels(); level++) {
      int links = GraphBuilder.mostLinks(graph.maxConn(), level);
      bytes += (long) graph.size() * RamUsageEstimator.NUM_BYTES_OBJECT_REF;
      bytes += graph.getNodesOnLevel(level).size() * Codes.arrayBytes(links);
    }
    return bytes;
  }

  /** Fills the copies of all of a reader's float vectors, so that no search has to. */
  public static void warm(IndexReader reader, Deadline deadline) throws IOException {
    for (LeafReaderContext leaf : reader.leaves()) {
      for (FieldInfo field : leaf.reader().getFieldInfos()) {
        if (field.hasVectorValues() && field.getVectorEncoding() == VectorEncoding.FLOAT32) {
          warm(leaf.reader(), field.name, deadline);
        }
      }
    }
  }

  private static void warm(LeafReader leaf, String field, Deadline deadline) throws IOException {
    FloatVectorValues shared = leaf.getFloatVectorValues(field);
    SegmentCopy copy = shared == null ? null : of(leaf, field, shared);
    if (copy == null) {
      return;
    }
    Workers.forEach(
        Math.ceilDiv(shared.size(), WARMED_AT_ONCE),
        deadline,
        part -> {
          FloatVectorValues vectors = leaf.getFloatVectorValues(field);
          Links links = copy.links(leaf, deadline);
          int first = part * WARMED_AT_ONCE;
          int end = first + Math.min(WARMED_AT_ONCE, vectors.size() - first);
          for (int node = first; node < end; node++) {
            copy.codes.row(node, vectors);
            if (copy.levels() > 0) {
              links.of(0, node);
            }
          }
        });
  }

  /** Zero if the segment is too small to have a graph. */
  int levels() {
    return levels.length;
  }

  /** For one thread, and for as long as the leaf is open. */
  Links links(LeafReader leaf, Deadline deadline) {
    return new Links() {
      private HnswGraph stored;
      private int read;

      @Override
      public int[] of(int level, int node) throws IOException {
        if (++read % READ_PER_CHECK == 0) {
          deadline.check();
        }
        int[] neighbours = levels[level][node];
        return neighbours != null ? neighbours : decode(level, node);
      }

      private int[] decode(int level, int node) throws IOException {
        if (stored == null) {
          stored = Links.stored(segment(leaf).getVectorReader(), field);
        }
        return Codes.publish(levels[level], node, Links.read(stored, level, node));
      }
    };
  }
}
